-- Each node on the CPU, with the compiler's reason and whether it splits the NPU's part.
--
-- run_id      The run.
-- node        The node.
-- op_type     Its operator type.
-- splits_npu  Whether it lies between NPU nodes.
-- macs        Its multiply-accumulate operations.
-- mean_us     Its time in an average inference, where there is a profile.
-- reason      The compiler's reason, where a file has one.
--
-- @title CPU nodes
-- @rows 30
-- @detail reason
-- @unless reason No file of this run says why a node is on the CPU.
-- @empty No file names a node on the CPU. `vaisql report partitioning` may still count some.
-- @elsewhere These files of TOOL list no node of a graph on the CPU. `vaisql report layers` has the device of each layer that was timed.
SELECT run_id, node, op_type, splits_npu, macs, mean_us, reason
FROM fallbacks
WHERE run_id = $run
ORDER BY splits_npu DESC NULLS LAST, mean_us DESC NULLS LAST, macs DESC NULLS LAST, ordinal
