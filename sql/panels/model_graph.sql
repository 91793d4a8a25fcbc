-- @title Graph, by time
-- @empty No file has the model's edges. Ingest it with `--onnx MODEL.onnx`.
-- @footnote The redder a box, the more time it takes; for a model with no times, the more MACs. A large model is drawn by its blocks, without the arrows that skip some. A fused layer's time lies with its main node.
WITH nodes AS (
    SELECT *, row_number() OVER (ORDER BY ordinal) - 1 AS place, count(*) OVER () AS total
    FROM run_nodes
    WHERE run_id = $run
),
-- The finest cut that leaves 60 boxes at most: nodes, the blocks of one depth, or else stretches of nodes.
cut AS (
    SELECT max(depth) AS depth
    FROM (
        SELECT value AS depth
        FROM range(1, 13)
        CROSS JOIN (SELECT DISTINCT block FROM nodes)
        GROUP BY value
        HAVING count(DISTINCT block_at(block, value)) BETWEEN 4 AND 60
    )
),
placed AS (
    SELECT *, total > 60 AS is_folded,
           CASE WHEN total <= 60 THEN node WHEN depth IS NULL THEN concat('part ', place * 40 / total + 1) 
                ELSE regexp_replace(block_at(block, depth), '(.)/\(rest\)$', '\1') END AS name
    FROM cut
    CROSS JOIN nodes
),
boxes AS (
    SELECT name, is_folded, max(ordinal) AS box, count(*) AS nodes, sum(macs) AS macs, sum(mean_us) AS mean_us,
           first_value(op_type ORDER BY mean_us DESC, macs DESC, ordinal) AS operators
    FROM placed
    GROUP BY name, is_folded
),
numbered AS (
    SELECT p.node, b.box FROM boxes b JOIN placed p ON p.name = b.name
),
arrows AS (
    SELECT a.box, string_agg(DISTINCT b.box::TEXT, ' ') AS feeds
    FROM run_graphs g
    JOIN graph_edges e ON e.run_id = g.member_id
    JOIN numbered a ON a.node = e.from_node
    JOIN numbered b ON b.node = e.to_node
    WHERE g.run_id = $run AND a.box < b.box
    GROUP BY a.box
)
SELECT b.box, b.name, b.is_folded, b.nodes, b.operators, b.macs, b.mean_us, 100 * b.mean_us / nullif(sum(b.mean_us) OVER (), 0) AS share_pct, a.feeds
FROM boxes b
LEFT JOIN arrows a ON a.box = b.box
QUALIFY count(a.feeds) OVER () > 0
ORDER BY b.box
