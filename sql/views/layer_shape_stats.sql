-- Self time and work per layer and input shape, on the timelines whose input shapes vary.
--
-- run_id        The capture or merged run.
-- timeline      The clock.
-- shapes        The model's inputs.
-- layer         The layer.
-- layer_shapes  Its own inputs and outputs.
-- samples       The steady inferences of these shapes in which it ran.
-- median_us     The median sample.
-- p95_us        The 95th percentile of the samples, interpolated.
-- executions    How often it runs in the median sample.
-- macs          Multiply-accumulate operations in one execution.
-- bytes         Its inputs, weights and outputs, each moved once.
-- gmacs_per_s   10^9 MACs a second.
--
-- @compute once
WITH work AS (
    SELECT m.run_id, renamed(w.timeline, m.renamed_timelines) AS timeline, w.shapes, coalesce(n.layer, w.layer) AS layer,
           first_value(w.layer_shapes ORDER BY m.ordinal) AS layer_shapes,
           avg(w.macs)::BIGINT AS macs, avg(w.input_bytes + w.weight_bytes + w.output_bytes)::BIGINT AS bytes
    FROM run_members m
    JOIN layer_shapes w ON w.run_id = m.member_id
    LEFT JOIN member_layers n
        ON n.run_id = m.run_id AND n.member_id = m.member_id AND n.timeline = renamed(w.timeline, m.renamed_timelines) AND n.member_layer = w.layer
    GROUP BY 1, 2, 3, 4
),
times AS (
    SELECT run_id, timeline, shapes, layer, count(*) AS samples, counted_percentile(self_ns / 1e3, 0.5) AS median_us,
           counted_percentile(self_ns / 1e3, 0.95) AS p95_us, counted_percentile(executions::DOUBLE, 0.5) AS executions
    FROM layer_samples
    GROUP BY run_id, timeline, shapes, layer
)
SELECT w.run_id, w.timeline, w.shapes, w.layer, w.layer_shapes, t.samples, t.median_us, t.p95_us, t.executions, w.macs, w.bytes,
       w.macs * t.executions / nullif(t.median_us, 0) / 1e3 AS gmacs_per_s
FROM work w
JOIN times t ON t.run_id = w.run_id AND t.timeline = w.timeline AND t.shapes = w.shapes AND t.layer = w.layer
