-- Layers that only rearrange or copy data take a fifth of the layer time or more.
WITH movers AS (
    SELECT run_id, timeline, op_type, count(*) AS layers, sum(mean_us) AS mean_us, sum(share_pct) AS share_pct,
           first_value(layer ORDER BY mean_us DESC, ordinal) AS layer
    FROM layer_work
    WHERE NOT is_queued AND regexp_like(op_type, '^(reformat|transpose|reshape|concat|(strided_)?slice|split|pad|upload|download|reorder|memcpy|flatten|(un)?squeeze|depthtospace|spacetodepth|pixel.?shuffle)', 'i')
    GROUP BY run_id, timeline, op_type
),
largest AS (
    SELECT *, sum(mean_us) OVER (PARTITION BY run_id, timeline) AS all_us, sum(share_pct) OVER (PARTITION BY run_id, timeline) AS all_pct
    FROM movers
    QUALIFY row_number() OVER (PARTITION BY run_id, timeline ORDER BY mean_us DESC, op_type) = 1
)
SELECT run_id, 'warning' AS severity, 'data_movement' AS code, layer,
       concat(op_type, ' takes ', percent(share_pct), ' of layer time (', duration(mean_us), ' in ', amount(layers, 'layer'), ')',
              CASE WHEN all_pct > share_pct + 0.05 THEN concat('; all layout and copy layers take ', percent(all_pct)) END, '.') AS evidence,
       CASE WHEN op_type ILIKE 'transpose%'
           THEN 'Export the model with NHWC inputs and outputs, and move reshaping of the outputs into post-processing.'
           WHEN op_type = 'Reformat' THEN 'Keep neighbouring layers in one precision, and give trtexec the --inputIOFormats and --outputIOFormats that they use.'
           WHEN op_type LIKE 'Memcpy%' THEN 'Keep the inputs and outputs on the device, or make them smaller. Under ONNX Runtime, each node on the CPU forces copies too.'
           ELSE concat('Restructure the model around its slowest ', op_type, ', so that neighbouring layers share one layout.')
       END AS advice,
       all_us AS impact_us
FROM largest
WHERE all_pct >= 20
