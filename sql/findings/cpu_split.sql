-- A CPU node lies between offloaded nodes. The conversions around it are on the CPU only because it is,
-- so they are named only when there is nothing else.
--
-- @needs graphs
WITH splitters AS (
    SELECT run_id, op_type, count(*) AS nodes, sum(mean_us) AS mean_us, min(reason) AS reason,
           first_value(node ORDER BY mean_us DESC NULLS LAST, ordinal) AS node,
           op_type ILIKE '%quantizelinear' OR op_type IN ('Cast', 'float2fix', 'fix2float') AS is_conversion
    FROM fallbacks
    WHERE splits_npu
    GROUP BY run_id, op_type
),
culprits AS (
    SELECT *
    FROM splitters
    QUALIFY is_conversion IS NOT TRUE OR bool_and(is_conversion IS TRUE) OVER (PARTITION BY run_id)
)
SELECT c.run_id, 'warning' AS severity, 'cpu_split' AS code, c.node AS layer,
       concat(coalesce(c.op_type, 'An operator'), ' runs on the CPU between ', coalesce(p.offloaded_to, 'NPU'), ' nodes (', amount(c.nodes, 'node'), ', ' || duration(c.mean_us), ')',
              ', and the model is cut into ' || amount(coalesce(p.offloaded_subgraphs, p.npu_subgraphs), coalesce(p.offloaded_to, 'NPU') || ' subgraph'), '.', ' The compiler says: ' || c.reason) AS evidence,
       concat('Replace ', coalesce(c.op_type, 'it'), ' with operators that ', coalesce(p.offloaded_to, 'the NPU'), ' supports, or cut the model before it and do the rest in post-processing.') AS advice,
       c.mean_us AS impact_us
FROM culprits c
JOIN partition_summary p ON p.run_id = c.run_id
UNION ALL
-- With no edges, only the count of subgraphs shows the cut.
SELECT p.run_id, 'warning', 'cpu_split', NULL,
       concat('The model is cut into ', p.npu_subgraphs, ' NPU subgraphs, with ', amount(p.cpu_nodes, 'node'), ' on the CPU. No file says which lie between them.'),
       'See `vaisql report fallbacks`; ingest vitisai_ep_report.json too, which has the edges.',
       NULL
FROM partition_summary p
WHERE p.npu_subgraphs > 1 AND p.cpu_nodes > 0 AND p.run_id NOT IN (SELECT run_id FROM fallbacks WHERE splits_npu IS NOT NULL)
