-- Each layer's cause and metrics. Shares are averaged over columns, and traffic is added up. It is `model_performance_gist.csv`.
--
-- run_id              The capture or merged run.
-- timeline            The clock.
-- ordinal             The layer's place in execution order.
-- layer               The layer.
-- bound               What it waits for, as in `layer_boundness`.
-- level               At which memory level.
-- cycles              Its median length.
-- compute_cycles      The part of it in which the core runs and is not stalled.
-- stall_cycles        The part in which it is stalled.
-- stall_pct           The same as a share.
-- memory_stall_pct    Stalled on a bank conflict in the core's own memory.
-- stream_stall_pct    Stalled on a stream.
-- cascade_stall_pct   Stalled on the cascade.
-- lock_stall_pct      Stalled on a lock.
-- ifm_wait_pct        Waiting on a lock for the input feature map.
-- weights_wait_pct    Waiting on a lock for the weights.
-- read0_running_pct   The share of the time that read channel 0 moves data.
-- read0_ddr_wait_pct  The share that it waits for DDR.
-- read1_running_pct   Read channel 1 moves data.
-- read1_ddr_wait_pct  It waits for DDR.
-- write0_running_pct  Write channel 0 moves data.
-- write0_ddr_wait_pct  It waits for DDR.
-- write1_running_pct  Write channel 1 moves data.
-- write1_ddr_wait_pct  It waits for DDR.
-- read0_bytes  The data that one execution moves on read channel 0.
-- read0_gb_per_s  Its throughput, in units of 10^9 bytes.
-- read1_bytes  The data that one execution moves on read channel 1.
-- read1_gb_per_s  Its throughput, in units of 10^9 bytes.
-- write0_bytes  The data that one execution moves on write channel 0.
-- write0_gb_per_s  Its throughput, in units of 10^9 bytes.
-- write1_bytes  The data that one execution moves on write channel 1.
-- write1_gb_per_s  Its throughput, in units of 10^9 bytes.
-- ddr_bytes           The data on all measured channels.
-- ddr_gb_per_s        Their throughput together.
-- peak_running_pct    The share of the time that the busiest channel of any column moves data.
-- peak_ddr_wait_pct   The most that any channel of any column waits for DDR. Verdicts rest on these two.
WITH channels AS (
    SELECT run_id, timeline, layer,
           avg(read0_running_pct) AS read0_running_pct, avg(read0_ddr_wait_pct) AS read0_ddr_wait_pct,
           avg(read1_running_pct) AS read1_running_pct, avg(read1_ddr_wait_pct) AS read1_ddr_wait_pct,
           avg(write0_running_pct) AS write0_running_pct, avg(write0_ddr_wait_pct) AS write0_ddr_wait_pct,
           avg(write1_running_pct) AS write1_running_pct, avg(write1_ddr_wait_pct) AS write1_ddr_wait_pct,
           sum(read0_bytes) AS read0_bytes, sum(read0_gb_per_s) AS read0_gb_per_s,
           sum(read1_bytes) AS read1_bytes, sum(read1_gb_per_s) AS read1_gb_per_s,
           sum(write0_bytes) AS write0_bytes, sum(write0_gb_per_s) AS write0_gb_per_s,
           sum(write1_bytes) AS write1_bytes, sum(write1_gb_per_s) AS write1_gb_per_s,
           sum(ddr_bytes) AS ddr_bytes, sum(ddr_gb_per_s) AS ddr_gb_per_s,
           max(peak_running_pct) AS peak_running_pct, max(peak_ddr_wait_pct) AS peak_ddr_wait_pct
    FROM column_shares
    GROUP BY run_id, timeline, layer
)
SELECT b.run_id, b.timeline, b.ordinal, b.layer, b.bound, b.level, b.cycles, b.compute_cycles, b.stall_cycles, b.stall_pct,
       b.memory_stall_pct, b.stream_stall_pct, b.cascade_stall_pct, b.lock_stall_pct, b.ifm_wait_pct, b.weights_wait_pct,
       c.* EXCLUDE (run_id, timeline, layer)
FROM measured_boundness b
LEFT JOIN channels c ON c.run_id = b.run_id AND c.timeline = b.timeline AND c.layer = b.layer
