-- @title Its nodes
-- @preview 20
-- @spare macs, shapes
WITH own AS (
    SELECT DISTINCT n.node, g.op_type, g.macs, g.shapes, g.ordinal
    FROM run_members m
    JOIN layer_nodes n ON n.run_id = m.member_id
    LEFT JOIN graph_nodes g ON g.run_id = n.run_id AND g.node = n.node
    WHERE m.run_id = $run AND m.ordinal = 0 AND n.layer = $layer
)
SELECT node, op_type, macs, shapes
FROM own
QUALIFY bool_or(node <> $layer) OVER ()
ORDER BY ordinal, node
