-- The work of one execution of each timed layer, beside its time. Where input shapes vary, both are means over
-- them, and `layer_shape_stats` has each shape's.
--
-- run_id      The capture or merged run.
-- timeline    The clock.
-- layer       The layer.
-- op_type     Its operator type.
-- device      What ran it.
-- block       The innermost module around it.
-- macs        Its multiply-accumulate operations.
-- bytes       Its inputs, weights and outputs, each moved once. A lookup or a slice reads as much as it writes.
-- median_us   The median time of one execution; from a source with no samples, its average.
-- executions  How often it runs in an inference.
-- mean_us     Its time in an average inference.
-- share_pct   Its part of the time in all layers.
-- ordinal     Its place in execution order.
-- is_queued   Whether its time is only that of queueing its work on a GPU.
--
-- @compute once
-- @key run_id, timeline, layer
WITH work AS (
    SELECT run_id, timeline, layer, false AS is_over_shapes, macs, input_bytes + weight_bytes + output_bytes AS bytes, NULL::DOUBLE AS us
    FROM run_layers
-- @include parts/mean_work
)
SELECT s.run_id, s.timeline, s.layer, s.op_type, s.device, l.block, w.macs,
       CASE WHEN NOT regexp_like(coalesce(s.op_type, ''), '^(gather|slice|strided|embed)', 'i') THEN w.bytes
            WHEN NOT w.is_over_shapes THEN 2 * l.output_bytes
       END AS bytes,
       coalesce(w.us, s.median_us / s.executions, s.mean_us) AS median_us, coalesce(s.executions, 1) AS executions,
       s.mean_us, s.share_pct, s.ordinal, l.is_queued
FROM layer_stats s
JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
JOIN work w ON w.run_id = s.run_id AND w.timeline = s.timeline AND w.layer = s.layer
WHERE s.basis <> 'total'
QUALIFY number_among(s.layer) OVER (PARTITION BY s.run_id, s.timeline ORDER BY w.is_over_shapes DESC) = 1
