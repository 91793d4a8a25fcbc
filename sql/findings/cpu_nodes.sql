-- In a model that uses the NPU or a provider's subgraphs, CPU nodes take a fifth of the inference or more.
--
-- @needs ort_events
WITH slowest AS (
    SELECT s.run_id, s.layer, s.op_type, s.mean_us
    FROM layer_stats s
    JOIN main_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
    WHERE s.device = 'CPU'
    QUALIFY row_number() OVER (PARTITION BY s.run_id ORDER BY s.mean_us DESC, s.ordinal) = 1
)
SELECT b.run_id, 'warning' AS severity, 'cpu_nodes' AS code, s.layer,
       concat('CPU nodes take ', percent(b.share_pct), ' of the inference (', duration(b.mean_us), '); the slowest is a ',
              coalesce(s.op_type, 'node'), ' at ', duration(s.mean_us), '.',
              ' ' || p.offloaded_to || ' has ' || percent(p.offloaded_time_pct) || '.') AS evidence,
       CASE WHEN s.op_type ILIKE '%quantizelinear'
           THEN 'Give the model quantised inputs and outputs, so that it need not convert them on the CPU.'
           ELSE concat('See `vaisql report fallbacks`, and move the slowest node to ', coalesce(p.offloaded_to, 'the NPU'), ' first.')
       END AS advice,
       b.mean_us AS impact_us
FROM breakdown b
JOIN slowest s ON s.run_id = b.run_id
JOIN partition_summary p ON p.run_id = b.run_id
WHERE b.part = 'CPU nodes' AND b.share_pct >= 20 AND (p.npu_time_pct > 0 OR p.offloaded_time_pct > 0)
