-- @title Blocks
-- @empty No name has a scope, such as /encoder/layer.0/Add.
-- @footnote Each block lies under the one that holds it, in order of execution. Its width is its time; for a model with no times, its MACs.
SELECT timeline, block, depth, layers, mean_us, share_pct, macs, macs_pct
FROM block_stats
WHERE run_id = $run AND NOT is_rest AND coalesce(share_pct, macs_pct) >= 0.1
ORDER BY timeline, depth, ordinal
