-- The rows of `run_summary` for sources that give no samples.
--
-- @needs reported_times
UNION ALL
SELECT m.run_id, r.timeline, sum(r.inferences), median(r.median_ns / 1e3), median(r.p95_ns / 1e3), min(r.min_ns) / 1e3, max(r.max_ns) / 1e3,
       avg(r.first_ns / 1e3), NULL, avg(r.mean_ns / 1e3), NULL, NULL, sum(r.inferences), NULL,
       min(r.basis), avg(r.layer_sum_ns / 1e3), avg(r.frames_per_s), avg(r.elapsed_ns / 1e3), min(r.device), NULL
FROM run_members m
JOIN reported_times r ON r.run_id = m.member_id
GROUP BY m.run_id, r.timeline
