-- Three tenths of the inference or more come after its last node, and that is a millisecond at least.
--
-- @needs ort_events
WITH tails AS (
    SELECT s.run_id, avg(i.trailing_ns) / 1e3 AS trailing_us, 100e0 * sum(i.trailing_ns) / nullif(sum(i.duration_ns), 0) AS share_pct
    FROM main_timelines t
    JOIN steady_inferences s ON s.run_id = t.run_id AND s.timeline = t.timeline
    JOIN inferences i ON i.run_id = s.member_id AND i.timeline = s.member_timeline AND i.inference = s.inference
    GROUP BY s.run_id
)
SELECT run_id, 'warning' AS severity, 'time_after_nodes' AS code, NULL::TEXT AS layer,
       concat(percent(share_pct), ' of an inference (', duration(trailing_us), ') comes after its last node.') AS evidence,
       'A device''s nodes only queue their work, so this is likely the wait for it and the copy of the outputs. Bind the outputs on the device, and use its own profiler to see inside.' AS advice,
       trailing_us AS impact_us
FROM tails
WHERE share_pct >= 30 AND trailing_us >= 1000
