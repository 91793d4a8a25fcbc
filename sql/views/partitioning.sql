-- Nodes and MACs on the CPU and the NPU, by operator type.
--
-- run_id         The capture or merged run.
-- device         What runs the nodes.
-- op_type        Their operator type. In a profile alone, each NPU subgraph is one node.
-- nodes          How many there are.
-- macs           Their multiply-accumulate operations, where those are known.
-- macs_pct       Their part of the model's MACs, if all of those are known.
-- mean_us        Their time in an average inference, where layers lead to them.
-- npu_subgraphs  The run's NPU subgraphs.
WITH grouped AS (
    SELECT run_id, device, op_type, count(*) AS nodes, sum(macs) AS macs, sum(mean_us) AS mean_us
    FROM run_nodes
    GROUP BY run_id, device, op_type
)
SELECT n.run_id, n.device, n.op_type, n.nodes, n.macs,
       100e0 * n.macs / nullif(g.macs, 0) AS macs_pct,
       n.mean_us, g.npu_subgraphs
FROM grouped n
JOIN partition_summary g ON g.run_id = n.run_id
