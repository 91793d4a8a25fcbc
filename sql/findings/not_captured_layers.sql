-- The host calls the NPU, and no timer file says what happens inside.
--
-- @needs ort_events
WITH npu_calls AS (
    SELECT s.run_id, sum(mean_us) FILTER (WHERE device = 'NPU') AS mean_us
    FROM run_timelines t
    JOIN layer_stats s ON s.run_id = t.run_id AND s.timeline = t.timeline
    WHERE basis = 'sample'
    GROUP BY s.run_id
    HAVING bool_and(t.kind = 'host') AND bool_or(device = 'NPU')
)
SELECT run_id, 'info' AS severity, 'not_captured' AS code, NULL::TEXT AS layer,
       concat('NPU calls take ', duration(mean_us), ' of each inference, and nothing inside them was timed.') AS evidence,
       'Set the provider option ai_analyzer_profiling, and ingest the working directory with its record_timer_ts.json.' AS advice,
       NULL::DOUBLE AS impact_us
FROM npu_calls
