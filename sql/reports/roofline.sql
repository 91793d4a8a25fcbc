-- How near each layer comes to the most that its device allows, slowest first. An estimate that needs no counters.
--
-- run_id           The run.
-- timeline         The clock.
-- layer            The layer.
-- op_type          Its operator type.
-- macs             Its multiply-accumulate operations.
-- bytes            Its inputs, weights and outputs, each moved once.
-- gmacs_per_s      10^9 MACs a second.
-- macs_per_byte    Its arithmetic intensity.
-- estimated_bound  `compute`, `memory` or `overhead`.
-- of_roof_pct      How much of its roof it reaches.
-- mean_us          Its time in an average inference.
-- share_pct        Its part of the time in all layers.
-- roof             Where the roofs come from.
--
-- @title Roofline
-- @rows 20
-- @bar share_pct
-- @hide roof
-- @spare op_type, macs, bytes, macs_per_byte
-- @sections roofline, roofs
-- @empty No timed layer has known MACs or sizes. Ingest it with --onnx MODEL.onnx.
SELECT run_id, timeline, layer, op_type, macs, bytes, gmacs_per_s, macs_per_byte, estimated_bound, of_roof_pct, mean_us, share_pct, roof
FROM roofline
WHERE run_id = $run
ORDER BY timeline, mean_us DESC, layer
