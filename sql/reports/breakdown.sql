-- One inference from end to end: CPU nodes, host overhead, NPU layers and the rest.
--
-- run_id     The run.
-- part       What takes the time.
-- mean_us    Its time in an average inference.
-- share_pct  Its part of the inference.
-- reason     What the parts rest on. It is on the last row.
--
-- @title Breakdown
-- @bar share_pct
-- @detail reason
-- @empty The run has no complete inference, or only a tool's averages. `vaisql report summary` has what there is.
SELECT run_id, part, mean_us, share_pct, CASE part WHEN 'unattributed' THEN reason END AS reason
FROM breakdown
WHERE run_id = $run
ORDER BY ordinal
