-- Three tenths of the inference or more come before its first node, or after its last, and that is a millisecond at least.
--
-- @needs ort_events
WITH ends AS (
    SELECT s.run_id, e.is_after, avg(CASE WHEN e.is_after THEN i.trailing_ns ELSE i.leading_ns END) / 1e3 AS outside_us,
           avg(i.duration_ns) / 1e3 AS whole_us
    FROM main_timelines t
    JOIN steady_inferences s ON s.run_id = t.run_id AND s.timeline = t.timeline
    JOIN inferences i ON i.run_id = s.member_id AND i.timeline = s.member_timeline AND i.inference = s.inference
    CROSS JOIN (VALUES (true), (false)) AS e(is_after)
    WHERE i.trailing_ns IS NOT NULL
    GROUP BY s.run_id, e.is_after
)
SELECT run_id, 'warning' AS severity, 'time_outside_nodes' AS code, NULL::TEXT AS layer,
       concat(percent(100 * outside_us / whole_us), ' of an inference (', duration(outside_us), ') comes ',
              CASE WHEN is_after THEN 'after its last node.' ELSE 'before its first node.' END) AS evidence,
       CASE WHEN is_after
           THEN 'A device''s nodes only queue their work, so this is likely the wait for it and the copy of the outputs. Bind the outputs on the device, and use its own profiler to see inside.'
           ELSE 'This is likely the copy of the inputs to the device, or the wait for another caller. Bind the inputs on the device, and profile with one caller.'
       END AS advice,
       outside_us AS impact_us
FROM ends
WHERE outside_us >= 0.3 * whole_us AND outside_us >= 1000
  -- Where the GPU timed its kernels, they are what the host waits for.
  AND NOT (is_after AND run_id IN (SELECT run_id FROM run_timelines WHERE kind = 'gpu' AND flow = 'onnxruntime'))
