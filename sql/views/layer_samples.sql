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
SELECT i.run_id, i.member_id, i.timeline, i.inference, e.layer,
       count(*) AS executions,
       sum(e.self_ns) AS self_ns,
       sum(e.cycles) AS cycles,
       max(i.shapes) AS shapes
FROM steady_inferences i
JOIN layer_executions e ON e.run_id = i.member_id AND e.timeline = i.member_timeline AND e.inference = i.inference
GROUP BY i.run_id, i.member_id, i.timeline, i.inference, e.layer
