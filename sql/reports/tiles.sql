-- Stalls per core tile, over all layers.
--
-- run_id             The run.
-- timeline           The clock.
-- tile_col           The tile's column.
-- tile_row           The tile's row.
-- window_cycles      The cycles in which the tile was watched.
-- memory_stall_pct   The share of them that it is stalled on a bank conflict in its own memory.
-- stream_stall_pct   Stalled on a stream.
-- cascade_stall_pct  Stalled on the cascade.
-- lock_stall_pct     Stalled on a lock.
-- ifm_wait_pct       Waiting on a lock for the input feature map.
-- weights_wait_pct   Waiting on a lock for the weights.
-- stall_pct          Stalled in any measured way.
--
-- @title Stalls per tile
-- @bar stall_pct
-- @spare window_cycles
-- @footnote Each share is of the time that the tile was watched. dtrace measures one or two tiles, and not the whole array.
-- @empty No core stall was measured. `vaisql report coverage` names the setting.
-- @elsewhere The files of TOOL have no counters of stalls or of waits for memory. Given the model (--onnx), `vaisql report roofline` estimates what limits each layer.
SELECT *
FROM tile_stalls
WHERE run_id = $run
ORDER BY timeline, tile_col, tile_row
