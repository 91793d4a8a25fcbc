-- What each NPU layer waits for, slowest first, and the time that each cause binds.
--
-- run_id          The run.
-- timeline        The clock.
-- layer           The layer.
-- bound           What it waits for, or `compute`.
-- level           At which memory level.
-- cycles          Its median length.
-- compute_cycles  The part of it in which the core runs and is not stalled.
-- stall_cycles    The part in which it is stalled.
-- stall_pct       The same as a share.
-- mean_us         Its time in an average inference.
-- share_pct       Its part of the time in all layers.
-- reason          The evidence, and the setting that would supply what is missing.
-- estimated_bound  What the roofline suggests, where the layer's work is known.
--
-- @title Boundness
-- @rows 20
-- @bar share_pct
-- @detail reason
-- @spare cycles, stall_cycles, compute_cycles
-- @sections boundness, causes
-- @empty The run has no layers on an AMD NPU. Boundness needs its timers or a trace. `vaisql report roofline` estimates it on any device.
-- @elsewhere The files of TOOL have no counters of stalls or of waits for memory. Given the model (--onnx), `vaisql report roofline` estimates what limits each layer.
SELECT run_id, timeline, layer, bound, level, cycles, compute_cycles, stall_cycles, stall_pct, mean_us, share_pct, reason, estimated_bound
FROM layer_boundness
WHERE run_id = $run
ORDER BY timeline, mean_us DESC, ordinal
