-- Over ten inferences or more of one shape, the 95th percentile is a quarter above the median. A
-- language model's steps are left out, since they slow as the cache grows.
WITH spreads AS (
    SELECT run_id, timeline, shapes, inferences, median_us, p95_us, mean_us, max_us,
           inferences::DOUBLE / sum(inferences) OVER (PARTITION BY run_id, timeline) AS share
    FROM shape_stats
    UNION ALL
    SELECT run_id, timeline, NULL, inferences, median_us, p95_us, mean_us, max_us, 1 FROM run_summary WHERE basis <> 'sample'
)
SELECT s.run_id, 'warning' AS severity, 'unstable_latency' AS code, NULL::TEXT AS layer,
       concat('The median inference', CASE WHEN s.share < 1 THEN ' for ' || s.shapes END, ' takes ', duration(s.median_us),
              ', the 95th percentile ', duration(s.p95_us), ' and the slowest ', duration(s.max_us), '.') AS evidence,
       'Measure on a quiet machine in a fixed power mode. Where single inferences stand out from their process''s, `vaisql report outliers` names their layers.' AS advice,
       greatest(s.mean_us - s.median_us, 0) * s.share AS impact_us
FROM spreads s
JOIN main_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
WHERE s.inferences >= 10 AND s.p95_us >= 1.25 * s.median_us AND coalesce(s.shapes, '') NOT LIKE '%*%'
QUALIFY row_number() OVER (PARTITION BY s.run_id ORDER BY (s.mean_us - s.median_us) * s.share DESC, s.shapes) = 1
