-- The first inference of a shape takes twice as long as the rest, and at least a millisecond more.
WITH starts AS (
    SELECT run_id, timeline, CASE WHEN share_pct < 99.999 THEN shapes END AS shapes, warmup_us, median_us FROM shape_stats
    UNION ALL
    SELECT run_id, timeline, NULL, warmup_us, median_us FROM run_summary WHERE basis <> 'sample'
)
SELECT s.run_id, 'info' AS severity, 'slow_warmup' AS code, NULL::TEXT AS layer,
       concat('The first inference', ' for ' || s.shapes, ' takes ', duration(s.warmup_us), ', and the median one ', duration(s.median_us), '.') AS evidence,
       'Run one inference on dummy input at start-up, so that no request pays for it.' AS advice,
       NULL::DOUBLE AS impact_us
FROM starts s
JOIN main_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
WHERE s.warmup_us >= 2 * s.median_us AND s.warmup_us >= s.median_us + 1000
QUALIFY row_number() OVER (PARTITION BY s.run_id ORDER BY s.warmup_us - s.median_us DESC, s.shapes) = 1
