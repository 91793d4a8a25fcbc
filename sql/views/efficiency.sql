-- Achieved arithmetic per layer that has MACs, and a roofline estimate. The estimate rests on the
-- graph's tensor sizes and on peaks that the user gives; `layer_boundness` is the measurement. Where input
-- shapes vary, work and time are means over them, and `layer_shape_stats` has each shape's.
--
-- run_id           The capture or merged run.
-- timeline         The clock.
-- layer            The layer.
-- op_type          Its operator type.
-- device           What ran it.
-- macs             Its multiply-accumulate operations.
-- bytes            Its inputs, weights and outputs, each moved once.
-- median_us        The median time of one execution.
-- gmacs_per_s      10^9 MACs a second.
-- macs_per_byte    Its arithmetic intensity.
-- estimated_bound  For an NPU layer, given the settings `peak_gmacs` and `peak_gb_per_s`: `memory` if its
--                  intensity is too low to reach peak compute, else `compute`.
-- of_roofline_pct  Its rate as a share of the most that the two peaks allow.
-- mean_us          Its time in an average inference.
-- share_pct        Its part of the time in all layers.
--
-- @compute once
WITH work AS (
    SELECT run_id, timeline, layer, false AS is_over_shapes, macs, input_bytes + weight_bytes + output_bytes AS bytes, NULL::DOUBLE AS us
    FROM run_layers
-- @include parts/mean_work
),
timed AS (
    SELECT s.run_id, s.timeline, s.layer, s.op_type, s.device, w.macs, w.bytes, s.mean_us, s.share_pct,
           coalesce(w.us, s.median_us / s.executions) AS median_us
    FROM layer_stats s
    JOIN work w ON w.run_id = s.run_id AND w.timeline = s.timeline AND w.layer = s.layer
    QUALIFY number_among(s.layer) OVER (PARTITION BY s.run_id, s.timeline ORDER BY w.is_over_shapes DESC) = 1
),
rates AS (
    SELECT *, macs / nullif(median_us, 0) / 1e3 AS gmacs_per_s, macs::DOUBLE / nullif(bytes, 0) AS macs_per_byte
    FROM timed
    WHERE macs > 0
),
roofs AS (
    SELECT *,
           CASE WHEN device = 'NPU' AND setting('peak_gmacs') > 0 THEN macs_per_byte * nullif(setting('peak_gb_per_s'), 0) END AS memory_roof
    FROM rates
)
SELECT run_id, timeline, layer, op_type, device, macs, bytes, median_us, gmacs_per_s, macs_per_byte,
       CASE WHEN memory_roof < setting('peak_gmacs') THEN 'memory' WHEN memory_roof IS NOT NULL THEN 'compute' END AS estimated_bound,
       CASE WHEN memory_roof IS NOT NULL THEN 100 * gmacs_per_s / least(memory_roof, setting('peak_gmacs')) END AS of_roofline_pct,
       mean_us, share_pct
FROM roofs
