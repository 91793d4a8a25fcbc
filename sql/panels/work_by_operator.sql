-- @title NPU work by operator
-- @empty No NPU layer has known MACs. Give the model with --onnx; or for Vitis AI, set XLNX_ONNX_EP_REPORT_FILE=vitisai_ep_report.json when you compile, and ingest with --design.
-- @elsewhere The files of TOOL give no MACs for these. Give the model with --onnx.
WITH
-- @include parts/npu_timelines
SELECT timeline, op_type, count(*) AS layers, sum(macs) AS macs
FROM run_layers
JOIN npu_timelines ON npu_timeline = timeline
WHERE run_id = $run AND (is_all_npu OR device = 'NPU') AND macs > 0
GROUP BY timeline, op_type
ORDER BY timeline, macs DESC, op_type
