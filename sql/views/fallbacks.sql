-- Each node that runs on the CPU.
--
-- run_id      The capture or merged run.
-- node        The node.
-- op_type     Its operator type.
-- splits_npu  Whether it lies between nodes on the NPU or in a provider's subgraphs, and so costs a further call. NULL if no file says.
-- mean_us     Its time in an average inference, where the run has an ONNX Runtime profile.
-- macs        Its multiply-accumulate operations.
-- reason      The compiler's reason, where a file has one.
-- shapes      Its input and output types and shapes.
-- ordinal     Its place in the graph.
--
-- @key run_id, node
SELECT run_id, node, op_type, splits_npu, mean_us, macs, reason, shapes, ordinal
FROM run_nodes
WHERE device = 'CPU'
