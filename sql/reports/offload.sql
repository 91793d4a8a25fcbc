-- How much of the model is on the NPU, in one row.
--
-- run_id         The run.
-- source         The format that the nodes came from.
-- nodes          The nodes of the graph.
-- npu_nodes      Those on the NPU.
-- cpu_nodes      Those on the CPU.
-- npu_subgraphs  The subgraphs that the NPU runs.
-- macs           The model's multiply-accumulate operations.
-- npu_nodes_pct  The NPU's part of the nodes.
-- npu_macs_pct   Its part of the MACs.
-- npu_time_pct   The NPU calls' part of an average inference.
-- npu_ops_pct    Its part of the operations that the compiler counts.
-- macs_time_pct  The part of the layers' time that lies in layers with known MACs.
-- offloaded_to   The device or provider that runs the subgraphs in a profile, if that is not known to be an NPU.
-- offloaded_subgraphs  How many it runs.
-- offloaded_time_pct   Their part of an average inference on the host.
--
-- @title Partitioning
-- @layout record
-- @hide npu_nodes_pct
-- @empty No file describes the graph. Give the model with --onnx; or for Vitis AI, set XLNX_ONNX_EP_REPORT_FILE when you compile, and give --design.
-- @elsewhere The files of TOOL do not list the model's nodes. Give the model with --onnx.
SELECT * EXCLUDE (extent)
FROM partition_summary
WHERE run_id = $run
