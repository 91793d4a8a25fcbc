-- Fewer than ten steady inferences, which is about what `compare` needs for a hundred layers.
SELECT run_id, 'info' AS severity, 'few_inferences' AS code, NULL::TEXT AS layer,
       concat('The statistics rest on ', amount(inferences, 'inference'), CASE inferences WHEN 1 THEN ', which may be a warm-up' END, '.') AS evidence,
       'Capture 20 inferences or more, or merge repeat captures with `vaisql merge`.' AS advice,
       NULL::DOUBLE AS impact_us
FROM main_timelines
WHERE inferences < 10
