-- The member whose graph stands for a run: the first that has one from the compiler, if any does.
--
-- run_id         The capture or merged run.
-- member_id      That member.
-- source         The format that its nodes came from.
-- nodes          The operators in the model, as the compiler's files state them.
-- npu_nodes      Those offloaded.
-- macs           Half the operations that it states, which are not all products.
-- npu_macs       Those offloaded.
-- npu_subgraphs  The subgraphs that the NPU runs.
-- failed_subgraphs  Those that failed to compile.
-- dropped_subgraphs  Those that were left on the CPU for having too little work, or for being too many.
-- extent         What its nodes cover: `whole`, `planned`, `one device` or `profile`, as in `graphs`.
--
-- Store format 1 did not record the extent, and its sources say it.
SELECT * EXCLUDE (ordinal)
FROM (
    SELECT m.run_id, m.member_id, g.source, g.nodes, g.npu_nodes, g.macs, g.npu_macs, g.npu_subgraphs,
           g.failed_subgraphs, g.dropped_subgraphs, m.ordinal,
           coalesce(g.extent, CASE
               WHEN g.source = 'onnxruntime_profile' THEN 'profile'
               WHEN g.source = 'graph_partition_trace' THEN 'planned'
               WHEN g.source IN ('context', 'unsupported_ops') THEN 'one device'
               WHEN g.source IS NOT NULL THEN 'whole'
           END) AS extent
    FROM run_members m
    JOIN graphs g ON g.run_id = m.member_id
)
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY extent = 'profile' NULLS LAST, ordinal) = 1
