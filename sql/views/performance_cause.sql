-- The root cause for each layer, with its evidence. It is `model_performance_cause.csv`.
--
-- run_id     The capture or merged run.
-- timeline   The clock.
-- ordinal    The layer's place in execution order.
-- layer      The layer.
-- op_type    Its operator type.
-- mean_us    Its time in an average inference.
-- share_pct  Its part of the time in all layers.
-- bound      What it waits for, as in `layer_boundness`.
-- level      At which memory level.
-- reason     The evidence.
SELECT run_id, timeline, ordinal, layer, op_type, mean_us, share_pct, bound, level, reason
FROM measured_boundness
