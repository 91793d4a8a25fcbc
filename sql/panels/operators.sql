-- @title Time by operator
-- @empty No operator was timed in an inference.
SELECT timeline, op_type, device, layers, mean_us, share_pct
FROM op_stats
WHERE run_id = $run AND basis <> 'total'
ORDER BY timeline, mean_us DESC, op_type, device
