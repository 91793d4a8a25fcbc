-- Achieved arithmetic per layer that has MACs, against the device's peaks where they are known. `roofline` has more.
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
-- estimated_bound  Where both peaks are known: `memory` if its intensity is too low to reach peak compute,
--                  else `compute`.
-- of_roofline_pct  Its rate as a share of the most that the two peaks allow.
-- mean_us          Its time in an average inference.
-- share_pct        Its part of the time in all layers.
--
-- @compute once
-- @key run_id, timeline, layer
SELECT w.run_id, w.timeline, w.layer, w.op_type, w.device, w.macs, w.bytes, w.median_us,
       w.macs / nullif(w.median_us, 0) / 1e3 AS gmacs_per_s, w.macs::DOUBLE / nullif(w.bytes, 0) AS macs_per_byte,
       CASE WHEN r.roof_gb_per_s * w.bytes > 0 THEN r.tighter_roof END AS estimated_bound, r.of_roof_pct AS of_roofline_pct,
       w.mean_us, w.share_pct
FROM layer_work w
LEFT JOIN roofline r ON r.run_id = w.run_id AND r.timeline = w.timeline AND r.layer = w.layer AND r.is_peak_known
WHERE w.macs > 0 AND NOT w.is_queued
