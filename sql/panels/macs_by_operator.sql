-- @title MACs by operator
-- @empty No node has known MACs. They come from the model (--onnx), vitisai_ep_report.json, gops.csv, or the shapes in an ONNX Runtime profile.
-- @elsewhere The files of TOOL give no MACs for these. Give the model with --onnx.
SELECT op_type, sum(macs) FILTER (WHERE device = 'NPU') AS npu_macs, sum(macs) FILTER (WHERE device = 'CPU') AS cpu_macs,
       sum(macs) FILTER (WHERE device IS NULL OR device NOT IN ('NPU', 'CPU')) AS other_macs, sum(macs) AS macs, sum(macs_pct) AS macs_pct
FROM partitioning
WHERE run_id = $run AND macs > 0
GROUP BY op_type
ORDER BY macs DESC, op_type
