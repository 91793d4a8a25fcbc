-- Time by operator type.
--
-- run_id     The run.
-- timeline   The clock.
-- op_type    The operator type.
-- device     What ran the layers.
-- layers     How many timed layers have this type.
-- mean_us    Their self time in an average inference.
-- share_pct  Their part of the time in all layers of the timeline.
--
-- @title Operators
-- @rows 30
-- @bar share_pct
-- @empty No layer was timed in a complete inference. `vaisql report notes` says why.
SELECT run_id, timeline, op_type, device, layers, mean_us, share_pct
FROM op_stats
WHERE run_id = $run
ORDER BY timeline, mean_us DESC, op_type, device
