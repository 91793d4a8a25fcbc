-- The rows of `layer_work`'s `work` for layers whose work depends on the input shapes. Each shape's
-- work is set against its own time, and counts as often as it ran.
--
-- @needs layer_shapes
UNION ALL
SELECT run_id, timeline, layer, true,
       (sum(samples * executions * macs) / sum(samples * executions))::BIGINT,
       (sum(samples * executions * bytes) / sum(samples * executions))::BIGINT,
       sum(samples * median_us) / sum(samples * executions)
FROM layer_shape_stats
GROUP BY run_id, timeline, layer
