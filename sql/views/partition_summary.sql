-- How much of each run's model is on the NPU.
--
-- run_id         The capture or merged run.
-- source         The format that the nodes came from.
-- nodes          The nodes of the graph.
-- npu_nodes      Those on the NPU.
-- cpu_nodes      Those on the CPU.
-- npu_subgraphs  The subgraphs that the NPU runs.
-- macs           The model's multiply-accumulate operations. NULL if those of any convolution or product are not known.
-- npu_nodes_pct  The NPU's part of the nodes. NULL from a profile that has NPU nodes, since each stands for many.
-- npu_macs_pct   Its part of the MACs.
-- npu_time_pct   The NPU calls' part of an average inference on the host. NULL, like the other shares, if a node
--                ran on a device that may or may not be an NPU.
-- npu_ops_pct    Its part of the operations that the compiler counts, which leave out integer products.
-- extent         What the nodes cover, as in `run_graphs`.
-- macs_time_pct  The part of the layers' time that lies in layers with known MACs.
-- offloaded_to   The device or provider that runs the subgraphs in a profile, if that is not known to be an NPU.
-- offloaded_subgraphs  How many it runs.
-- offloaded_time_pct   Their part of an average inference on the host.
--
-- @compute once
-- @key run_id
WITH counted AS (
    SELECT run_id, count(*) AS nodes,
           CASE WHEN bool_or(macs IS NULL AND multiplies) IS NOT TRUE THEN sum(macs) END AS macs,
           count(*) FILTER (WHERE device = 'NPU') AS npu_nodes,
           CASE WHEN count(device) > 0 THEN count(*) FILTER (WHERE device = 'CPU') END AS cpu_nodes,
           bool_and((device IN ('NPU', 'CPU', 'GPU')) IS TRUE) AS is_placed,
           sum(CASE WHEN device = 'NPU' THEN macs ELSE 0 * macs END) AS npu_macs
    FROM run_nodes
    GROUP BY run_id
),
host_time AS (
    SELECT s.run_id, 100 * sum(CASE WHEN s.device = 'NPU' THEN s.mean_us ELSE 0 END) / nullif(max(t.mean_us), 0) AS npu_time_pct
    FROM layer_stats s
    JOIN main_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
    WHERE t.spans_inference
    GROUP BY s.run_id
    HAVING bool_and((s.device IN ('NPU', 'CPU', 'GPU')) IS TRUE)
),
offloaded AS (
    SELECT t.run_id, first_value(l.device ORDER BY s.mean_us DESC, l.layer) AS device, count(*) AS subgraphs,
           100 * sum(s.mean_us) / nullif(max(t.mean_us), 0) AS time_pct
    FROM main_timelines t
    JOIN run_layers l ON l.run_id = t.run_id AND l.timeline = t.timeline
    JOIN layer_stats s ON s.run_id = l.run_id AND s.timeline = l.timeline AND s.layer = l.layer
    WHERE t.kind = 'host' AND l.is_subgraph AND l.device NOT IN ('NPU', 'CPU')
    GROUP BY t.run_id
),
counted_time AS (
    SELECT w.run_id, sum(CASE WHEN w.macs > 0 THEN w.share_pct ELSE 0 END) AS macs_time_pct
    FROM main_timelines t
    JOIN layer_work w ON w.run_id = t.run_id AND w.timeline = t.timeline
    GROUP BY w.run_id
),
-- The counts of the nodes hold only where a file lists both devices' nodes, and knows which fell back.
sourced AS (
    SELECT g.*, c.nodes AS counted_nodes, c.npu_nodes AS counted_npu_nodes, c.cpu_nodes, c.is_placed, c.macs AS counted_macs, c.npu_macs AS counted_npu_macs,
           g.extent <> 'one device' AND (g.extent <> 'planned' OR c.is_placed OR g.nodes - g.npu_nodes IS NULL) AS is_whole
    FROM run_graphs g
    LEFT JOIN counted c ON c.run_id = g.run_id
),
settled AS (
    SELECT run_id, source, extent, CASE WHEN is_placed IS NOT FALSE OR npu_subgraphs > 0 THEN npu_subgraphs END AS npu_subgraphs,
           CASE WHEN is_whole THEN counted_nodes ELSE nodes END AS nodes,
           CASE WHEN is_whole IS NOT TRUE THEN npu_nodes WHEN is_placed OR counted_npu_nodes > 0 THEN counted_npu_nodes END AS npu_nodes,
           is_placed IS NOT FALSE OR is_whole IS NOT TRUE AS is_placed,
           CASE WHEN is_whole THEN cpu_nodes ELSE nodes - npu_nodes END AS cpu_nodes,
           (extent = 'profile' AND counted_npu_nodes > 0) IS TRUE AS is_npu_hidden,
           CASE WHEN is_whole THEN counted_macs END AS counted_macs, counted_npu_macs,
           macs AS stated_macs, npu_macs AS stated_npu_macs
    FROM sourced
)
SELECT s.run_id, source, nodes, npu_nodes, cpu_nodes, npu_subgraphs,
       CASE WHEN NOT is_npu_hidden THEN counted_macs END AS macs,
       CASE WHEN is_placed AND NOT is_npu_hidden THEN 100e0 * npu_nodes / nullif(nodes, 0) END AS npu_nodes_pct,
       CASE WHEN is_placed AND NOT is_npu_hidden THEN 100e0 * counted_npu_macs / nullif(counted_macs, 0) END AS npu_macs_pct,
       h.npu_time_pct, 100e0 * stated_npu_macs / nullif(stated_macs, 0) AS npu_ops_pct, extent, c.macs_time_pct,
       o.device AS offloaded_to, o.subgraphs AS offloaded_subgraphs, o.time_pct AS offloaded_time_pct
FROM settled s
LEFT JOIN host_time h ON h.run_id = s.run_id
LEFT JOIN counted_time c ON c.run_id = s.run_id
LEFT JOIN offloaded o ON o.run_id = s.run_id
