-- Time and MACs by the model's own blocks, the largest first, and repeated blocks taken together.
--
-- run_id     The run.
-- timeline   The clock.
-- block      The module. It holds the deeper ones that start with its name.
-- depth      1 for the outermost. Those add up to all layers.
-- layers     The layers in it.
-- macs       Their multiply-accumulate operations.
-- macs_pct   Its part of all MACs.
-- mean_us    Their time in an average inference.
-- share_pct  Its part of the time in all layers.
--
-- @title Blocks
-- @rows 20
-- @bar share_pct
-- @spare depth, layers, macs_pct
-- @sections blocks, repeats
-- @empty No name has a scope, such as /encoder/layer.0/Add. Ingest it with --onnx MODEL.onnx, in case the exporter recorded the modules there.
SELECT run_id, timeline, block, depth, layers, macs, macs_pct, mean_us, share_pct
FROM block_stats
WHERE run_id = $run AND (depth = 1 OR NOT is_rest)
ORDER BY timeline, mean_us DESC, macs DESC, depth, ordinal
