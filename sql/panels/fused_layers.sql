-- @title NPU layers and their nodes
-- @empty The run has no layers on an AMD NPU. Set the provider option ai_analyzer_profiling, and ingest the working directory.
-- @elsewhere These files of TOOL time no layer inside an NPU. Any that they time elsewhere are on the Performance page.
-- @footnote A layer also covers fused neighbours of its node, such as an activation, which no file names. Nodes come from the model, or from the compiler's files.
WITH
-- @include parts/npu_timelines
, nodes AS (
    SELECT n.timeline, n.layer, string_agg(n.node, ', ' ORDER BY n.node)::TEXT AS nodes
    FROM run_graphs g
    JOIN layer_nodes n ON n.run_id = g.member_id
    WHERE g.run_id = $run
    GROUP BY n.timeline, n.layer
)
SELECT l.timeline, l.layer, l.op_type, n.nodes, l.macs, l.weight_bytes AS weights_bytes, s.mean_us, s.share_pct
FROM run_layers l
JOIN npu_timelines ON npu_timeline = l.timeline
LEFT JOIN nodes n ON n.timeline = l.timeline AND n.layer = l.layer
LEFT JOIN layer_stats s ON s.run_id = $run AND s.timeline = l.timeline AND s.layer = l.layer
WHERE l.run_id = $run AND (is_all_npu OR l.device = 'NPU')
ORDER BY l.timeline, l.ordinal
