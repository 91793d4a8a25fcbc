-- What to add to a timeline's numbers of inferences to get the capture's. A timer buffer that has wrapped
-- has lost its first ones, and with them its warm-up, so it lines up with the others at its end.
shifts AS (
    SELECT i.run_id AS shifted_run, i.timeline AS shifted_timeline,
           CASE WHEN NOT t.spans_inference AND NOT bool_or(i.is_warmup)
               THEN max(max(i.inference)) OVER (PARTITION BY i.run_id) - max(i.inference)
               ELSE 0
           END AS shift
    FROM (SELECT DISTINCT member_id, member_timeline, spans_inference FROM run_timelines JOIN run_inferences USING (run_id, timeline)) t
    JOIN inferences i ON i.run_id = t.member_id AND i.timeline = t.member_timeline
    GROUP BY i.run_id, i.timeline, t.spans_inference
)
