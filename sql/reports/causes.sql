-- The time that each cause binds.
--
-- run_id     The run.
-- timeline   The clock.
-- cause      What the layers wait for, and at which memory level.
-- layers     How many layers have this cause.
-- mean_us    Their time in an average inference.
-- share_pct  Their part of the time in all layers.
--
-- @title Time by cause
-- @bar share_pct
-- @footnote L1 is core memory, L2 the memory tiles and L3 DDR. `report coverage` says what was measured, and on how many tiles.
-- @empty The run has no layers on an AMD NPU. Boundness needs its timers or a trace.
-- @elsewhere The files of TOOL have no counters of stalls or of waits for memory. Given the model (--onnx), `vaisql report roofline` estimates what limits each layer.
SELECT run_id, timeline, cause, layers, mean_us, share_pct
FROM performance_summary
WHERE run_id = $run AND layers > 0
ORDER BY timeline, mean_us DESC, cause
