-- @title All nodes
-- @empty No file lists the nodes.
SELECT n.node, n.op_type, r.name AS region, n.macs, n.mean_us, n.shapes
FROM run_nodes n
JOIN graph_regions r ON r.run_id = $run AND r.region = n.region
WHERE n.run_id = $run
ORDER BY n.ordinal
