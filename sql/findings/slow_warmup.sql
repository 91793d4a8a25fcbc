-- The first inference takes twice as long as the rest, and at least a millisecond more.
SELECT s.run_id, 'info' AS severity, 'slow_warmup' AS code, NULL::TEXT AS layer,
       concat('The first inference takes ', duration(s.warmup_us), ', and the median one ', duration(s.median_us), '.') AS evidence,
       'Run one inference on dummy input at start-up, so that no request pays for it.' AS advice,
       NULL::DOUBLE AS impact_us
FROM run_summary s
JOIN main_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
WHERE s.warmup_us >= 2 * s.median_us AND s.warmup_us >= s.median_us + 1000
