-- @title Headline
SELECT l.latency_us, s.p95_us, coalesce(s.frames_per_s, 1e6 / nullif(l.latency_us, 0)) AS frames_per_s,
       concat(CASE WHEN t.median_us IS NULL THEN 'The mean' ELSE 'The median' END, ' of ' || CASE WHEN t.inferences > 0 THEN amount(t.inferences, 'inference') END,
              CASE WHEN l.captures > 1 THEN concat(', with each of ', l.captures, ' captures counted once') END,
              ', ' || coalesce(t.includes, CASE WHEN NOT t.spans_inference AND t.kind = 'npu' THEN 'on the NPU, without CPU nodes or copies' END),
              CASE WHEN s.input_shapes > 1 THEN concat(', over ', s.input_shapes, ' input shapes') END,
              CASE WHEN s.frames_per_s IS NULL THEN '. The rate is for one inference at a time.' ELSE '. The rate is the benchmark''s own.' END) AS basis
FROM main_timelines t
JOIN run_summary s ON s.run_id = t.run_id AND s.timeline = t.timeline
JOIN typical_latencies l ON l.run_id = t.run_id
WHERE t.run_id = $run AND l.latency_us IS NOT NULL
