-- @title Efficiency
-- @empty No timed layer has known MACs and sizes. Set XLNX_ONNX_EP_REPORT_FILE=vitisai_ep_report.json when you compile, and ingest with --design.
-- @footnote Each point is a layer, and a larger point takes more of the time. Low and to the left, a layer moves much data for little arithmetic. Start the server with `--set peak_gmacs=N --set peak_gb_per_s=N` for a roofline, which is an estimate.
SELECT timeline, layer, op_type, device, macs, bytes, macs_per_byte, gmacs_per_s, mean_us, share_pct, estimated_bound,
       100 * gmacs_per_s / nullif(of_roofline_pct, 0) AS roofline_gmacs_per_s
FROM efficiency
WHERE run_id = $run AND macs_per_byte > 0 AND gmacs_per_s > 0
ORDER BY timeline, share_pct DESC, layer
