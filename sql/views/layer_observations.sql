-- What a comparison tests per layer: its samples, or from a source that has none, one value per capture.
--
-- run_id     The capture or merged run.
-- member_id  The capture.
-- timeline   The clock.
-- inference  The inference. NULL for an average or a total.
-- layer      The layer.
-- self_ns    Its time.
-- cycles     Its time in NPU cycles.
-- shapes     The model's inputs.
SELECT run_id, member_id, timeline, inference, layer, self_ns, cycles, shapes FROM layer_samples
UNION ALL
SELECT run_id, member_id, timeline, NULL, layer, self_ns, NULL, NULL FROM layer_averages
