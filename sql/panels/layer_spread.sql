-- @title Its time in each inference
SELECT timeline, row_number() OVER (PARTITION BY timeline ORDER BY member_id, inference) AS place,
       nullif(member_id, run_id) AS capture, inference, shapes, self_ns / 1e3 AS self_us
FROM layer_samples
WHERE run_id = $run AND layer = $layer
ORDER BY 1, 2
