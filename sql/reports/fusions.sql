-- The model's nodes behind each layer, and the kernel that runs it.
--
-- run_id     The run.
-- timeline   The clock.
-- layer      The layer.
-- op_type    Its operator type.
-- kernel     The implementation that was chosen.
-- mean_us    Its time in an average inference.
-- share_pct  Its part of the time in all layers.
-- nodes      The nodes that it implements, unless that is only its namesake.
--
-- @title Kernels and fusions
-- @rows 30
-- @detail nodes
-- @spare op_type
-- @empty No file says what the layers are made from. Ingest it with --onnx MODEL.onnx, or with the graph that the runtime made of it.
WITH first_member AS (
    SELECT member_id FROM run_members WHERE run_id = $run AND ordinal = 0
),
nodes AS (
    SELECT timeline, layer, string_agg(node, ', ' ORDER BY is_main DESC, node)::TEXT AS nodes
    FROM layer_nodes
    WHERE run_id IN (SELECT member_id FROM first_member)
    GROUP BY timeline, layer
)
SELECT s.run_id, s.timeline, s.layer, s.op_type, l.kernel, s.mean_us, s.share_pct, nullif(n.nodes, s.layer) AS nodes
FROM layer_stats s
JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
LEFT JOIN nodes n ON n.timeline = s.timeline AND n.layer = s.layer
WHERE s.run_id = $run AND (l.kernel IS NOT NULL OR n.nodes <> s.layer)
ORDER BY s.timeline, s.mean_us DESC, s.ordinal
