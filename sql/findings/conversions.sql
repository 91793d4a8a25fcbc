-- Layers that only change the type of data take a fifth of the layer time or more, in a model that uses no NPU.
-- With one, `cpu_nodes` says it.
WITH converting AS (
    SELECT *, regexp_like(op_type, '^(cast|convert)$|quantizelinear$', 'i') AS converts FROM layer_stats WHERE basis <> 'total'
)
SELECT run_id, 'warning' AS severity, 'conversions' AS code, first_value(layer ORDER BY mean_us DESC, ordinal) FILTER (WHERE converts) AS layer,
       concat(amount(count(*) FILTER (WHERE converts), 'layer'), ' that only convert between types take ',
              percent(sum(share_pct) FILTER (WHERE converts)), ' of layer time (', duration(sum(mean_us) FILTER (WHERE converts)), ').') AS evidence,
       'Give the nodes between them a form that the runtime has in the narrow type, or leave that part of the model in floats.' AS advice,
       sum(mean_us) FILTER (WHERE converts) AS impact_us
FROM converting
GROUP BY run_id, timeline
HAVING sum(share_pct) FILTER (WHERE converts) >= 20 AND bool_or(device = 'NPU') IS NOT TRUE
