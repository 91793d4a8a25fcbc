-- Each node of a run's graph that does work, with its time where a layer leads to it.
--
-- run_id      The capture or merged run.
-- node        The node.
-- ordinal     Its place in the graph.
-- op_type     Its operator type.
-- device      What runs it.
-- shapes      Its input and output types and shapes.
-- macs        Its multiply-accumulate operations.
-- reason      The compiler's reason for leaving it on the CPU.
-- splits_npu  Whether offloaded nodes both feed it and wait for it.
-- mean_us     The time of its layers on its own device, in an average inference. That of a fused layer
--             is its main node's.
-- region      Its row in `graph_regions`.
-- block       The innermost module around it.
-- multiplies  Whether it has MACs, known or not.
--
-- @compute once
-- @key run_id, node
WITH times AS (
    -- A GPU's own time goes before that of the launch.
    SELECT g.run_id, n.node, s.device, coalesce(sum(s.mean_us) FILTER (WHERE starts_with(s.timeline, 'gpu')), sum(s.mean_us)) AS mean_us
    FROM run_graphs g
    JOIN layer_nodes n ON n.run_id = g.member_id
    JOIN layer_stats s ON s.run_id = g.run_id AND s.timeline = n.timeline AND s.layer = n.layer
    WHERE n.is_main IS NOT FALSE
    GROUP BY g.run_id, n.node, s.device
)
SELECT g.run_id, n.node, n.ordinal, n.op_type, n.device, n.shapes, n.macs, n.reason, n.splits_npu, t.mean_us, n.region,
       n.block, coalesce(n.multiplies, multiplies(n.op_type)) AS multiplies
FROM run_graphs g
JOIN graph_nodes n ON n.run_id = g.member_id
LEFT JOIN times t ON t.run_id = g.run_id AND t.node = n.node AND t.device = n.device
WHERE n.is_removed IS NOT TRUE
