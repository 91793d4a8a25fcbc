-- @title Nodes by operator
-- @empty No file lists the nodes. Give the model with --onnx; or for Vitis AI, set XLNX_ONNX_EP_REPORT_FILE=vitisai_ep_report.json when you compile, and ingest with --design.
-- @elsewhere The files of TOOL do not list the model's nodes. Give the model with --onnx.
SELECT op_type, sum(nodes) FILTER (WHERE device = 'NPU') AS npu_nodes, sum(nodes) FILTER (WHERE device = 'CPU') AS cpu_nodes,
       sum(nodes) FILTER (WHERE device IS NULL OR device NOT IN ('NPU', 'CPU')) AS other_nodes, sum(nodes) AS nodes
FROM partitioning
WHERE run_id = $run
GROUP BY op_type
ORDER BY nodes DESC, op_type
