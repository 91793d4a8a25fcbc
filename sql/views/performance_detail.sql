-- The gist of each layer, followed by each microcontroller's activity and each column's metrics.
-- It is `<model>.csv`.
--
-- run_id              The capture or merged run.
-- timeline            The clock.
-- ordinal             The layer's place in execution order.
-- layer               The layer.
-- scope               `layer` for the gist, `microcontroller` or `column`.
-- unit                Which microcontroller or column.
-- bound               What it waits for, as in `layer_boundness`.
-- level               At which memory level.
-- cycles              Its median length; for a microcontroller, by that one's own records.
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
WITH parts AS (
    SELECT 'microcontroller' AS scope, segment AS unit, * EXCLUDE (segment)
    FROM microcontroller_activity
    UNION ALL BY NAME
    SELECT 'column' AS scope, tile_col AS unit, * EXCLUDE (tile_col)
    FROM column_shares
)
SELECT run_id, timeline, ordinal, layer, 'layer' AS scope, NULL::INT AS unit, * EXCLUDE (run_id, timeline, ordinal, layer)
FROM performance_gist
UNION ALL
SELECT p.run_id, p.timeline, l.ordinal, p.layer, p.scope, p.unit, NULL AS bound, NULL AS level,
       coalesce(p.cycles, l.median_cycles) AS cycles,
       round(l.median_cycles * greatest(coalesce(p.active_pct, 100) - p.stall_pct, 0 * p.stall_pct) / 100) AS compute_cycles,
       round(l.median_cycles * p.stall_pct / 100) AS stall_cycles,
       p.* EXCLUDE (run_id, timeline, layer, scope, unit, cycles, active_pct)
FROM parts p
JOIN layer_stats l ON l.run_id = p.run_id AND l.timeline = p.timeline AND l.layer = p.layer
