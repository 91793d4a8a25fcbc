-- The host calls the NPU, or another device's subgraphs, and no file says what happens inside.
--
-- @needs ort_events
WITH calls AS (
    SELECT s.run_id, sum(s.mean_us) FILTER (WHERE s.device = 'NPU' OR l.is_subgraph) AS mean_us,
           min(s.device) FILTER (WHERE s.device = 'NPU' OR l.is_subgraph) AS device,
           lower(min(l.provider) FILTER (WHERE l.is_subgraph)) AS provider
    FROM run_timelines t
    JOIN layer_stats s ON s.run_id = t.run_id AND s.timeline = t.timeline
    JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
    WHERE basis = 'sample' OR t.kind <> 'host'
    GROUP BY s.run_id
    HAVING bool_and(t.kind = 'host')
)
SELECT run_id, 'info' AS severity, 'not_captured' AS code, NULL::TEXT AS layer,
       concat(device, ' calls take ', duration(mean_us), ' of each inference, and nothing inside them was timed.') AS evidence,
       CASE WHEN device = 'NPU' THEN 'Set the provider option ai_analyzer_profiling, and ingest the working directory with its record_timer_ts.json.'
            WHEN provider LIKE 'qnn%' THEN 'Set the provider options profiling_level to detailed and profiling_file_path, and ingest that CSV with this profile.'
            WHEN provider LIKE 'openvino%' THEN 'Run the model with benchmark_app -report_type average_counters, and ingest its report.'
            WHEN provider LIKE '%tensorrt%' THEN 'Run the model with trtexec --exportProfile=FILE --separateProfileRun, and ingest that file.'
            ELSE 'Use the device''s own profiler to see inside.'
       END AS advice,
       NULL::DOUBLE AS impact_us
FROM calls
WHERE device <> 'CPU'
