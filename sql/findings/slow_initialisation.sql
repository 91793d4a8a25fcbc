-- Making the session takes a second or more.
--
-- @needs ort_events or host_timers
SELECT run_id, 'info' AS severity, 'slow_initialisation' AS code, NULL::TEXT AS layer,
       concat(part, ' takes ', duration(mean_us), '.') AS evidence,
       'Keep the compiled model between runs (for Vitis AI, a fixed cache_dir and cache_key; for OpenVINO, a cache_dir; for QNN, ep.context_enable; for TensorRT, trt_engine_cache_enable), and make the session only once.' AS advice,
       NULL::DOUBLE AS impact_us
FROM host_stats
WHERE stage = 'setup' AND mean_us >= 1e6
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY mean_us DESC, part) = 1
