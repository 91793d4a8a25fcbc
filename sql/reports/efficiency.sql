-- Achieved GMAC/s and arithmetic intensity per layer, with a roofline estimate if you give the peaks.
--
-- run_id           The run.
-- timeline         The clock.
-- layer            The layer.
-- macs             Its multiply-accumulate operations.
-- bytes            Its inputs, weights and outputs, each moved once.
-- median_us        The median time of one execution.
-- macs_per_byte    Its arithmetic intensity.
-- estimated_bound  `memory` or `compute`, by the roofline.
-- of_roofline_pct  Its rate as a share of the most that the peaks allow.
-- gmacs_per_s      10^9 MACs a second.
--
-- @title Efficiency
-- @rows 30
-- @bar gmacs_per_s
-- @spare macs, bytes
-- @footnote `report roofline` sets these against a roof. That is an estimate from tensor sizes; `report boundness` is measured.
-- @empty No timed layer has known MACs. Ingest it with --onnx MODEL.onnx, or with the compiler's EP report.
SELECT run_id, timeline, layer, macs, bytes, median_us, macs_per_byte, estimated_bound, of_roofline_pct, gmacs_per_s
FROM efficiency
WHERE run_id = $run
ORDER BY timeline, mean_us DESC, layer
