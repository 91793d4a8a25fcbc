-- The input shapes of the timelines that have several, for the summary.
--
-- @title Input shapes
-- @preview 8
-- @bar share_pct
-- @spare p95_us
SELECT timeline, shapes, phase, inferences, median_us, p95_us, share_pct
FROM shape_stats
WHERE run_id = $run
QUALIFY count(shapes) OVER (PARTITION BY timeline) > 1
ORDER BY timeline, phase, median_us, shapes
