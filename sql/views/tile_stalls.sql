-- Stalls per core tile, over all layers. A tile that differs from its neighbours shows uneven work.
--
-- run_id             The capture or merged run.
-- timeline           The clock.
-- tile_col           The tile's column.
-- tile_row           The tile's row.
-- window_cycles      The cycles in which the tile was watched.
-- memory_stall_pct   The share of them that it is stalled on a bank conflict in its own memory.
-- stream_stall_pct   Stalled on a stream.
-- cascade_stall_pct  Stalled on its neighbour in the cascade.
-- lock_stall_pct     Stalled on a lock.
-- ifm_wait_pct       Waiting on a lock for the input feature map.
-- weights_wait_pct   Waiting on a lock for the weights.
-- stall_pct          Stalled in any measured way.
WITH per_counter AS (
    SELECT run_id, timeline, tile_col, tile_row, counter, sum(window_cycles) AS window_cycles,
           100e0 * sum(cycles) / nullif(sum(window_cycles), 0) AS share_pct
    FROM counter_shares
    WHERE counter IN ('stall', 'memory_stall', 'stream_stall', 'cascade_stall', 'lock_stall', 'ifm_wait', 'weights_wait')
    GROUP BY run_id, timeline, tile_col, tile_row, counter
)
SELECT run_id, timeline, tile_col, tile_row, max(window_cycles) AS window_cycles,
       max(share_pct) FILTER (WHERE counter = 'memory_stall') AS memory_stall_pct,
       max(share_pct) FILTER (WHERE counter = 'stream_stall') AS stream_stall_pct,
       max(share_pct) FILTER (WHERE counter = 'cascade_stall') AS cascade_stall_pct,
       max(share_pct) FILTER (WHERE counter = 'lock_stall') AS lock_stall_pct,
       max(share_pct) FILTER (WHERE counter = 'ifm_wait') AS ifm_wait_pct,
       max(share_pct) FILTER (WHERE counter = 'weights_wait') AS weights_wait_pct,
       max(share_pct) FILTER (WHERE counter = 'stall') AS stall_pct
FROM per_counter
GROUP BY run_id, timeline, tile_col, tile_row
