-- Time by operator type.
--
-- run_id     The run.
-- timeline   The clock.
-- op_type    The operator type.
-- device     What ran the layers.
-- layers     How many timed layers have this type.
-- mean_us    Their self time in an average inference.
-- total_us   Their time in the whole collection, from a source that counts no inferences.
-- share_pct  Their part of the time in all layers of the timeline.
--
-- @title Operators
-- @rows 30
-- @bar share_pct
-- @empty No layer was timed in a complete inference. `vaisql report notes` says why.
SELECT run_id, timeline, op_type, device, layers,
       CASE WHEN basis <> 'total' THEN mean_us END AS mean_us, CASE WHEN basis = 'total' THEN mean_us END AS total_us, share_pct
FROM op_stats
WHERE run_id = $run
ORDER BY timeline, mean_us DESC, total_us DESC, op_type, device
