-- `compare_moves('base', 'candidate')` lists the work that moved from one device to another.
--
-- name         The node or layer; where counts are the evidence, the first of several, or NULL.
-- op_type      Its operator type.
-- from_device  Where the base ran it.
-- to_device    Where the candidate does.
-- evidence     How that shows.
--
-- A profile shows an NPU subgraph as one node, so a node that leaves it looks like a new CPU node.
-- Where both runs have the compiler's graph, that is the better witness.
WITH
-- @include parts/sides
, summaries AS (
    SELECT count(*) FILTER (WHERE s.extent <> 'profile') = 2 AS have_graphs,
           sum(CASE WHEN r.is_candidate THEN s.npu_nodes ELSE -s.npu_nodes END) AS npu_gain,
           sum(CASE WHEN r.is_candidate THEN s.cpu_nodes ELSE -s.cpu_nodes END) AS cpu_gain,
           count(s.npu_nodes + s.cpu_nodes) FILTER (WHERE s.extent IS DISTINCT FROM 'profile') = 2 AS have_counts
    FROM runs_compared r
    LEFT JOIN partition_summary s ON s.run_id = r.run_id
),
moved_nodes AS (
    SELECT b.node AS name, b.op_type, b.device AS from_device, c.device AS to_device,
           concat('The compiler placed it there', ': ' || c.reason) AS evidence
    FROM run_nodes b
    JOIN run_nodes c ON c.node = b.node
    WHERE b.run_id = $base AND c.run_id = $candidate AND (b.device = 'NPU') <> (c.device = 'NPU')
),
host_layers AS (
    SELECT *, base_device = 'NPU' AS was_on_npu, candidate_device = 'NPU' AS is_on_npu
    FROM compare($base, $candidate)
    WHERE timeline IN (SELECT timeline FROM compare_timelines($base, $candidate) WHERE timeline_kind = 'host')
    QUALIFY number_among(concat(layer, chr(10), chr(10) || candidate_layer)) OVER (PARTITION BY timeline ORDER BY base_us DESC, shapes) = 1
),
hosts AS (
    SELECT bool_or(was_on_npu) IS TRUE AS base_has_npu, bool_or(is_on_npu) IS TRUE AS candidate_has_npu,
           sum(base_us) AS base_us, sum(candidate_us) AS candidate_us,
           count(*) FILTER (WHERE verdict = 'added' AND NOT is_on_npu) AS added,
           count(*) FILTER (WHERE verdict = 'removed' AND NOT was_on_npu) AS removed,
           sum(change_us) FILTER (WHERE verdict IN ('added', 'removed') AND NOT coalesce(is_on_npu, was_on_npu)) AS cpu_change_us,
           first_value(layer ORDER BY change_us DESC, layer) FILTER (WHERE verdict = 'added' AND NOT is_on_npu) AS first_added,
           first_value(op_type ORDER BY change_us DESC, layer) FILTER (WHERE verdict = 'added' AND NOT is_on_npu) AS added_type,
           first_value(layer ORDER BY change_us, layer) FILTER (WHERE verdict = 'removed' AND NOT was_on_npu) AS first_removed,
           first_value(op_type ORDER BY change_us, layer) FILTER (WHERE verdict = 'removed' AND NOT was_on_npu) AS removed_type
    FROM host_layers
),
judged_hosts AS (
    SELECT h.*, NOT s.have_graphs AND abs(cpu_change_us) * 100 >= base_us * setting('min_share_pct') AS is_telling
    FROM hosts h CROSS JOIN summaries s
    WHERE base_us IS NOT NULL AND candidate_us IS NOT NULL
)
SELECT * FROM moved_nodes
-- @include parts/moved_layers
UNION ALL
-- A benchmark that ran on another device as a whole shows in `compare_properties`.
SELECT layer, op_type, base_device, candidate_device, 'The runtime placed it there'
FROM host_layers
QUALIFY base_device <> candidate_device AND NOT was_on_npu AND NOT is_on_npu
    AND (bool_or(base_device = candidate_device) OVER () OR base_averages = 0)
UNION ALL
SELECT first_added, added_type, 'NPU', 'CPU',
       CASE WHEN candidate_has_npu
           THEN concat('The candidate has ', amount(added - removed, 'CPU node'), ' more, costing ', duration(cpu_change_us))
           ELSE 'The candidate makes no NPU call'
       END
FROM judged_hosts
WHERE base_has_npu AND (NOT candidate_has_npu OR (is_telling AND added > removed AND cpu_change_us > 0))
UNION ALL
SELECT first_removed, removed_type, 'CPU', 'NPU',
       CASE WHEN base_has_npu
           THEN concat('The candidate has ', amount(removed - added, 'CPU node'), ' fewer, saving ', duration(-cpu_change_us))
           ELSE 'The base makes no NPU call'
       END
FROM judged_hosts
WHERE candidate_has_npu AND (NOT base_has_npu OR (is_telling AND removed > added AND cpu_change_us < 0))
UNION ALL
-- A pass summary counts the nodes of each device, and names none.
SELECT NULL, NULL, CASE WHEN npu_gain < 0 THEN 'NPU' ELSE 'CPU' END, CASE WHEN npu_gain < 0 THEN 'CPU' ELSE 'NPU' END,
       concat('The compiler offloaded ', amount(abs(npu_gain), 'node'), CASE WHEN npu_gain < 0 THEN ' fewer' ELSE ' more' END)
FROM summaries CROSS JOIN (SELECT count(*) AS named FROM moved_nodes) m
WHERE have_counts AND npu_gain <> 0 AND npu_gain = -cpu_gain AND named = 0
