-- What a comparison tests per layer: its samples, or from a source that has none, one value per capture.
--
-- run_id     The capture or merged run.
-- member_id  The capture.
-- timeline   The clock.
-- inference  The inference. NULL for an average or a total.
-- layer      The layer.
-- self_ns    Its time.
SELECT run_id, member_id, timeline, inference, layer, self_ns FROM layer_samples
UNION ALL
SELECT run_id, member_id, timeline, NULL, layer, self_ns FROM layer_averages
