-- OpenVINO split the model between the NPU and the CPU, and the CPU's layers take a fifth of the time or more.
--
-- @needs openvino_counters
WITH timelines AS (
    SELECT run_id, bool_or(device = 'NPU') AS has_npu,
           sum(share_pct) FILTER (WHERE device = 'CPU') AS cpu_pct, sum(mean_us) FILTER (WHERE device = 'CPU') AS cpu_us,
           first_value(layer ORDER BY mean_us DESC, ordinal) FILTER (WHERE device = 'CPU') AS slowest
    FROM layer_stats
    WHERE basis = 'average'
    GROUP BY run_id, timeline
)
SELECT run_id, 'warning' AS severity, 'cpu_layers' AS code, slowest AS layer,
       concat('Layers that fell back to the CPU take ', percent(cpu_pct), ' of the layers'' time (', duration(cpu_us), ').') AS evidence,
       'Ask query_model() which operators the NPU takes, and replace or reshape the slowest of the others first.' AS advice,
       cpu_us AS impact_us
FROM timelines
WHERE has_npu AND cpu_pct >= 20
