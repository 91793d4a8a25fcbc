-- How much of each run's model is on the NPU.
--
-- run_id         The capture or merged run.
-- source         The format that the nodes came from.
-- nodes          The nodes of the graph.
-- npu_nodes      Those on the NPU.
-- cpu_nodes      Those on the CPU.
-- npu_subgraphs  The subgraphs that the NPU runs.
-- macs           The model's multiply-accumulate operations. A profile hides the NPU's.
-- npu_nodes_pct  The NPU's part of the nodes. NULL from a profile that has NPU nodes, since each stands for many.
-- npu_macs_pct   Its part of the MACs.
-- npu_time_pct   The NPU calls' part of an average inference on the host.
--
-- @compute once
WITH counted AS (
    SELECT run_id, count(*) AS nodes, sum(macs) AS macs,
           count(*) FILTER (WHERE device = 'NPU') AS npu_nodes,
           count(*) FILTER (WHERE device = 'CPU') AS cpu_nodes,
           sum(CASE WHEN device = 'NPU' THEN macs ELSE 0 * macs END) AS npu_macs
    FROM run_nodes
    GROUP BY run_id
),
host_time AS (
    SELECT s.run_id, 100 * sum(CASE WHEN s.device = 'NPU' THEN s.mean_us ELSE 0 END) / nullif(max(t.mean_us), 0) AS npu_time_pct
    FROM layer_stats s
    JOIN main_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
    WHERE s.timeline LIKE 'host%'
    GROUP BY s.run_id
),
-- The counts of the nodes hold only where a file lists both devices' nodes.
sourced AS (
    SELECT *, source NOT IN ('context', 'unsupported_ops') AS is_whole FROM run_graphs
),
settled AS (
    SELECT g.run_id, g.source, g.npu_subgraphs,
           CASE WHEN g.is_whole THEN c.nodes ELSE g.nodes END AS nodes,
           CASE WHEN g.is_whole THEN c.npu_nodes ELSE g.npu_nodes END AS npu_nodes,
           CASE WHEN g.is_whole THEN c.cpu_nodes ELSE g.nodes - g.npu_nodes END AS cpu_nodes,
           (g.source = 'onnxruntime_profile' AND c.npu_nodes > 0) IS TRUE AS is_npu_hidden,
           CASE WHEN g.is_whole THEN c.macs END AS counted_macs, c.npu_macs AS counted_npu_macs,
           g.macs AS stated_macs, g.npu_macs AS stated_npu_macs
    FROM sourced g
    LEFT JOIN counted c ON c.run_id = g.run_id
)
SELECT s.run_id, source, nodes, npu_nodes, cpu_nodes, npu_subgraphs,
       CASE WHEN is_npu_hidden THEN stated_macs ELSE coalesce(counted_macs, stated_macs) END AS macs,
       CASE WHEN NOT is_npu_hidden THEN 100e0 * npu_nodes / nullif(nodes, 0) END AS npu_nodes_pct,
       coalesce(CASE WHEN NOT is_npu_hidden THEN 100e0 * counted_npu_macs / nullif(counted_macs, 0) END,
                100e0 * stated_npu_macs / nullif(stated_macs, 0)) AS npu_macs_pct,
       h.npu_time_pct
FROM settled s
LEFT JOIN host_time h ON h.run_id = s.run_id
