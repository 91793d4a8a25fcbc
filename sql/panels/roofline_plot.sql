-- @title Roofline
-- @empty No timed layer has known MACs and sizes. Ingest it with `--onnx MODEL.onnx`.
-- @footnote Each point is a layer, and a larger point takes more of the time. The line is the roof: memory limits the slope, and arithmetic the flat part.
SELECT timeline, device, layer, op_type, macs, bytes, macs_per_byte, gmacs_per_s, estimated_bound, of_roof_pct, mean_us, share_pct,
       roof_gmacs_per_s, roof_gb_per_s
FROM roofline
WHERE run_id = $run AND macs_per_byte > 0 AND gmacs_per_s > 0
ORDER BY timeline, device, share_pct DESC, layer
