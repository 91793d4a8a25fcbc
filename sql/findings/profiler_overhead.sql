-- The nodes are so short that the profiler's own bookkeeping fills much of the inference. On a GPU
-- the time outside nodes is the device at work, so only CPU and NPU profiles count.
--
-- @needs ort_events
WITH nodes AS (
    SELECT s.run_id, s.timeline, count(*) AS nodes, median(median_us / executions) AS typical_us
    FROM run_timelines t
    JOIN layer_stats s ON s.run_id = t.run_id AND s.timeline = t.timeline
    WHERE t.kind = 'host'
    GROUP BY s.run_id, s.timeline
    HAVING bool_and(device IN ('CPU', 'NPU'))
)
SELECT s.run_id, 'info' AS severity, 'profiler_overhead' AS code, NULL::TEXT AS layer,
       concat(percent(100 * s.unattributed_us / s.mean_us), ' of the inference lies outside ',
              CASE n.nodes WHEN 1 THEN 'its only node' ELSE 'all ' || amount(n.nodes, 'node') END,
              ', and the typical node takes only ', duration(n.typical_us), '.') AS evidence,
       'Take the latency from a run with profiling off, and use this profile only to rank the nodes.' AS advice,
       s.unattributed_us AS impact_us
FROM run_summary s
JOIN nodes n ON n.run_id = s.run_id AND n.timeline = s.timeline
WHERE s.unattributed_us >= 0.3 * s.mean_us AND s.mean_us > 0 AND n.typical_us <= 20
