-- @title Graph
-- @empty No file describes the graph. Give the model with --onnx; or for Vitis AI, set XLNX_ONNX_EP_REPORT_FILE=vitisai_ep_report.json when you compile, and ingest with --design.
-- @elsewhere The files of TOOL do not list the model's nodes. Give the model with --onnx.
-- @footnote A stacked box is a folded region; click a box to list its nodes. From a profile alone, arrows show the order of execution.
WITH regions AS (
    -- Small regions unfold first, and the CPU's before the NPU's, up to 24 nodes in all.
    SELECT *, nodes > 1 AND sum(nodes) OVER (ORDER BY device = 'NPU', nodes, region) > 24 AS is_folded
    FROM graph_regions
    WHERE run_id = $run
),
placed AS (
    SELECT n.node, n.op_type, n.macs, n.mean_us, n.reason, r.name, r.device, r.operators, r.is_folded,
           CASE WHEN r.is_folded THEN min(n.ordinal) OVER (PARTITION BY n.region) ELSE n.ordinal END AS box
    FROM run_nodes n
    JOIN regions r ON r.region = n.region
    WHERE n.run_id = $run
),
boxes AS (
    SELECT box, device, is_folded, count(*) AS nodes, sum(macs) AS macs, sum(mean_us) AS mean_us,
           min(CASE WHEN is_folded THEN name ELSE node END) AS name,
           min(CASE WHEN is_folded THEN operators ELSE op_type END) AS operators,
           min(CASE WHEN NOT is_folded THEN reason END) AS reason
    FROM placed
    GROUP BY box, device, is_folded
),
arrows AS (
    SELECT a.box, string_agg(DISTINCT b.box::TEXT, ' ') AS feeds
    FROM run_graphs g
    JOIN graph_edges e ON e.run_id = g.member_id
    JOIN placed a ON a.node = e.from_node
    JOIN placed b ON b.node = e.to_node
    WHERE g.run_id = $run AND a.box <> b.box
    GROUP BY a.box
)
SELECT b.box, b.name, b.device, b.is_folded, b.nodes, b.operators, b.macs, b.mean_us, b.reason,
       CASE WHEN g.extent = 'profile' THEN (lead(b.box) OVER (ORDER BY b.box))::TEXT ELSE a.feeds END AS feeds
FROM boxes b
JOIN run_graphs g ON g.run_id = $run
LEFT JOIN arrows a ON a.box = b.box
ORDER BY b.box
