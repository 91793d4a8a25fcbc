-- The rows of `block_stats`'s `members` for a model with no times.
--
-- @needs model_files
UNION ALL
SELECT run_id, NULL, block, NULL, NULL, macs, multiplies, ordinal
FROM run_nodes
WHERE run_id NOT IN (SELECT run_id FROM run_timelines)
