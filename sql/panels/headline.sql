-- @title Headline
SELECT coalesce(t.latency_us, t.mean_us) AS latency_us, s.p95_us, coalesce(s.frames_per_s, 1e6 / nullif(coalesce(t.latency_us, t.mean_us), 0)) AS frames_per_s,
       concat(CASE WHEN t.median_us IS NULL THEN 'The mean' ELSE 'The median' END, ' of ' || CASE WHEN t.inferences > 0 THEN amount(t.inferences, 'inference') END,
              ', ' || coalesce(t.includes, CASE WHEN NOT t.spans_inference AND t.kind = 'npu' THEN 'on the NPU, without CPU nodes or copies' END),
              CASE WHEN s.input_shapes > 1 THEN concat(', over ', s.input_shapes, ' input shapes') END,
              CASE WHEN s.frames_per_s IS NULL THEN '. The rate is for one inference at a time.' ELSE '. The rate is the benchmark''s own.' END) AS basis
FROM main_timelines t
JOIN run_summary s ON s.run_id = t.run_id AND s.timeline = t.timeline
WHERE t.run_id = $run AND coalesce(t.latency_us, t.mean_us) IS NOT NULL
