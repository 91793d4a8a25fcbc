-- @title What the vector engines do
-- @empty No table has the engines' states. Collect with `vtune -collect gpu-hotspots`.
SELECT kernel, total_us, total_us * active_pct / 100 AS active_us, total_us * stalled_pct / 100 AS stalled_us, total_us * idle_pct / 100 AS idle_us
FROM gpu_kernels
WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run AND ordinal = 0) AND active_pct IS NOT NULL
QUALIFY table_id = min(table_id) OVER ()
ORDER BY total_us DESC, kernel
