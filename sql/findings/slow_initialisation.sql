-- Making the session takes a second or more.
--
-- @needs ort_events or host_timers
WITH tools AS (
    SELECT t.run_id, lower(string_agg(DISTINCT concat_ws(' ', t.flow, l.provider), ' ')) AS tools
    FROM run_timelines t
    LEFT JOIN run_layers l ON l.run_id = t.run_id AND l.timeline = t.timeline
    GROUP BY t.run_id
)
SELECT h.run_id, 'info' AS severity, 'slow_initialisation' AS code, NULL::TEXT AS layer,
       concat(coalesce(replace(part, ': ' || s.timeline, ' for ' || s.device), part), ' takes ', duration(h.mean_us), '.') AS evidence,
       concat('Make the session only once',
              CASE WHEN tools ~ 'vitisai|vaiml|dpu' THEN ', and keep the compiled model between runs with a fixed cache_dir and cache_key'
                   WHEN tools ~ 'openvino' THEN ', and keep the compiled model between runs with a cache_dir'
                   WHEN tools ~ 'qnn' THEN ', and keep the compiled model between runs with ep.context_enable'
                   WHEN tools ~ 'tensorrt' THEN ', and keep the compiled model between runs with trt_engine_cache_enable'
              END, '.') AS advice,
       NULL::DOUBLE AS impact_us
FROM host_stats h
LEFT JOIN tools t ON t.run_id = h.run_id
LEFT JOIN run_summary s ON s.run_id = h.run_id AND ends_with(h.part, ': ' || s.timeline)
WHERE stage = 'setup' AND h.mean_us >= 1e6
QUALIFY row_number() OVER (PARTITION BY h.run_id ORDER BY h.mean_us DESC, part) = 1
