-- Each layer's shares in each column of the array. Core shares are averaged over the column's tiles.
--
-- run_id              The capture or merged run.
-- timeline            The clock.
-- layer               The layer.
-- tile_col            The column.
-- active_pct          The share of the time that the core runs its program, stalled or not.
-- stall_pct           The share that it is stalled.
-- memory_stall_pct    Stalled on a bank conflict in its own memory.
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
--
-- @compute once
SELECT run_id, timeline, layer, tile_col,
       avg(share_pct) FILTER (WHERE counter = 'total') AS active_pct,
       avg(share_pct) FILTER (WHERE counter = 'stall') AS stall_pct,
       avg(share_pct) FILTER (WHERE counter = 'memory_stall') AS memory_stall_pct,
       avg(share_pct) FILTER (WHERE counter = 'stream_stall') AS stream_stall_pct,
       avg(share_pct) FILTER (WHERE counter = 'cascade_stall') AS cascade_stall_pct,
       avg(share_pct) FILTER (WHERE counter = 'lock_stall') AS lock_stall_pct,
       avg(share_pct) FILTER (WHERE counter = 'ifm_wait') AS ifm_wait_pct,
       avg(share_pct) FILTER (WHERE counter = 'weights_wait') AS weights_wait_pct,
       avg(share_pct) FILTER (WHERE channel = 'read0' AND counter = 'running') AS read0_running_pct,
       avg(share_pct) FILTER (WHERE channel = 'read0' AND counter = 'ddr_wait') AS read0_ddr_wait_pct,
       avg(share_pct) FILTER (WHERE channel = 'read1' AND counter = 'running') AS read1_running_pct,
       avg(share_pct) FILTER (WHERE channel = 'read1' AND counter = 'ddr_wait') AS read1_ddr_wait_pct,
       avg(share_pct) FILTER (WHERE channel = 'write0' AND counter = 'running') AS write0_running_pct,
       avg(share_pct) FILTER (WHERE channel = 'write0' AND counter = 'ddr_wait') AS write0_ddr_wait_pct,
       avg(share_pct) FILTER (WHERE channel = 'write1' AND counter = 'running') AS write1_running_pct,
       avg(share_pct) FILTER (WHERE channel = 'write1' AND counter = 'ddr_wait') AS write1_ddr_wait_pct,
       sum(bytes::DOUBLE / executions) FILTER (WHERE channel = 'read0') AS read0_bytes,
       sum(bytes / nullif(window_us, 0) / 1e3) FILTER (WHERE channel = 'read0') AS read0_gb_per_s,
       sum(bytes::DOUBLE / executions) FILTER (WHERE channel = 'read1') AS read1_bytes,
       sum(bytes / nullif(window_us, 0) / 1e3) FILTER (WHERE channel = 'read1') AS read1_gb_per_s,
       sum(bytes::DOUBLE / executions) FILTER (WHERE channel = 'write0') AS write0_bytes,
       sum(bytes / nullif(window_us, 0) / 1e3) FILTER (WHERE channel = 'write0') AS write0_gb_per_s,
       sum(bytes::DOUBLE / executions) FILTER (WHERE channel = 'write1') AS write1_bytes,
       sum(bytes / nullif(window_us, 0) / 1e3) FILTER (WHERE channel = 'write1') AS write1_gb_per_s,
       sum(bytes::DOUBLE / executions) AS ddr_bytes,
       sum(bytes / nullif(window_us, 0) / 1e3) AS ddr_gb_per_s,
       max(share_pct) FILTER (WHERE counter = 'running') AS peak_running_pct,
       max(share_pct) FILTER (WHERE counter = 'ddr_wait') AS peak_ddr_wait_pct
FROM counter_shares
WHERE layer IS NOT NULL
GROUP BY run_id, timeline, layer, tile_col
