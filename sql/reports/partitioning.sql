-- Nodes and MACs on the CPU and the NPU, by operator type.
--
-- run_id         The run.
-- device         What runs the nodes.
-- op_type        Their operator type.
-- nodes          How many there are.
-- mean_us        Their time in an average inference, where layers lead to them.
-- macs           Their multiply-accumulate operations.
-- macs_pct       Their part of the model's MACs, if all of those are known.
-- npu_subgraphs  The run's NPU subgraphs.
--
-- @title By operator
-- @rows 30
-- @hide npu_subgraphs, mean_us
-- @sections offload, partitioning
-- @empty No file lists the nodes. Give the model with --onnx; or for Vitis AI, set XLNX_ONNX_EP_REPORT_FILE when you compile, and give --design.
-- @elsewhere The files of TOOL do not list the model's nodes. Give the model with --onnx.
SELECT run_id, device, op_type, nodes, mean_us, macs, macs_pct, npu_subgraphs
FROM partitioning
WHERE run_id = $run
ORDER BY device, macs DESC NULLS LAST, nodes DESC, op_type
