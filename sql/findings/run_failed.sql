-- The benchmark ended with an error.
--
-- @needs reported_times
SELECT m.run_id, 'error' AS severity, 'run_failed' AS code, NULL::TEXT AS layer,
       concat(CASE t.flow WHEN 'trtexec' THEN 'trtexec' ELSE 'benchmark_app' END, ' failed', ' on ' || r.device, ': ', replace(r.error, chr(10), ' ')) AS evidence,
       CASE WHEN t.flow = 'trtexec' THEN 'Run it again with --verbose, and read the log from its first line with [E].'
           WHEN r.device LIKE 'NPU%'
           THEN 'Check that the NPU driver is installed and matches this OpenVINO release, and that the model has static shapes.'
           ELSE 'Run the model with -d CPU, to tell a fault of the model from one of the device.'
       END AS advice,
       NULL::DOUBLE AS impact_us
FROM run_members m
JOIN reported_times r ON r.run_id = m.member_id
JOIN timelines t ON t.run_id = r.run_id AND t.timeline = r.timeline
WHERE r.error IS NOT NULL
