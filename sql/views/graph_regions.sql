-- The parts of a run's graph that one device runs without handing over to another. They follow from
-- the edges, or in a profile from the order of execution, so the compiler may cut the graph finer.
--
-- run_id     The capture or merged run.
-- region     The region's number, as in `run_nodes`.
-- name       Its device, and its place among that device's regions.
-- device     What runs it.
-- nodes      How many nodes it holds.
-- macs       Their multiply-accumulate operations.
-- mean_us    Their time in an average inference, where layers lead to them.
-- operators  Its three commonest operator types, with their counts.
--
-- @compute once
-- @key run_id, region
WITH per_operator AS (
    SELECT run_id, region, device, op_type, count(*) AS nodes, sum(macs) AS macs, sum(mean_us) AS mean_us,
           row_number() OVER (PARTITION BY run_id, region ORDER BY count(*) DESC, op_type) AS place
    FROM run_nodes
    GROUP BY run_id, region, device, op_type
)
SELECT run_id, region,
       concat(device || ' ', 'region ', row_number() OVER (PARTITION BY run_id, device ORDER BY region)) AS name,
       device, sum(nodes) AS nodes, sum(macs) AS macs, sum(mean_us) AS mean_us,
       string_agg(CASE WHEN place <= 3 THEN concat(nodes, ' ', op_type) END, ', ' ORDER BY place)::TEXT AS operators
FROM per_operator
GROUP BY run_id, region, device
