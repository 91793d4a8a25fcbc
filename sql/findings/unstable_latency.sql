-- Over ten inferences or more, the 95th percentile is a quarter above the median.
SELECT s.run_id, 'warning' AS severity, 'unstable_latency' AS code, NULL::TEXT AS layer,
       concat('The median inference takes ', duration(s.median_us), ', the 95th percentile ', duration(s.p95_us),
              ' and the slowest ', duration(s.max_us), '.') AS evidence,
       'Measure on a quiet machine in a fixed power mode; `vaisql report outliers` names the layer behind each slow inference.' AS advice,
       greatest(s.mean_us - s.median_us, 0) AS impact_us
FROM run_summary s
JOIN main_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
WHERE s.inferences >= 10 AND s.p95_us >= 1.25 * s.median_us
