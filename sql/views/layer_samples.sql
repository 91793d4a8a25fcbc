-- One sample per layer and steady inference: the layer's summed self time. An inference that skips
-- a layer gives no sample.
--
-- run_id      The capture or merged run.
-- member_id   The capture that ran the inference.
-- timeline    The clock the layer was timed on.
-- inference   The inference's number within the capture.
-- layer       The layer.
-- executions  How often the layer ran in the inference.
-- self_ns     Its time, without nested layers.
-- cycles      Its time in NPU cycles.
-- shapes      The model's inputs.
WITH samples AS (
    SELECT i.run_id, i.member_id, i.timeline, i.inference, e.layer, e.executions, e.self_ns, e.cycles, i.shapes
    FROM steady_inferences i
    JOIN execution_sums e ON e.run_id = i.member_id AND e.timeline = i.member_timeline AND e.inference = i.inference
)
SELECT s.run_id, s.member_id, s.timeline, s.inference, coalesce(n.layer, s.layer) AS layer, s.executions, s.self_ns, s.cycles, s.shapes
FROM member_layers n
RIGHT JOIN samples s ON s.run_id = n.run_id AND s.member_id = n.member_id AND s.timeline = n.timeline AND s.layer = n.member_layer
