-- The peaks that a run's model could reach: those of its partition of the device that `--device` or its files name.
--
-- run_id           The capture or merged run.
-- name             The row of `devices`.
-- kind             The `device` of the layers that it runs.
-- columns          The columns that the model got. All of them, if nothing says.
-- clock_mhz        The clock that the peaks are for.
-- peak_gmacs       10^9 int8 MACs a second.
-- gb_per_s         The most that memory delivers.
-- ports_gb_per_s   The most that its columns' ports pass.
-- int16x8_factor   Its rate in int16 times int8, as a part of that in int8. 1 if it is not known.
-- int16_factor     The same for int16.
-- bf16_factor      The same for bfloat16.
-- roof             It in words.
--
-- @compute once
-- @key run_id
WITH stated AS (
    SELECT p.run_id, p.origin = 'tag' AS is_given, split_part(lower(p.value), ':', 1) AS name,
           TRY_CAST(nullif(split_part(p.value, ':', 2), '') AS BIGINT) AS columns
    FROM run_members m
    JOIN run_properties p ON p.run_id = m.run_id
    WHERE m.ordinal = 0 AND ((p.key = 'device' AND p.origin = 'tag') OR (p.key = 'npu' AND p.origin = 'header'))
),
chosen AS (
    SELECT s.run_id, d.*, first_value(CASE WHEN s.columns BETWEEN 1 AND d.columns THEN s.columns END) OVER own AS own_columns
    FROM devices d
    JOIN stated s ON s.name = d.name
    WINDOW own AS (PARTITION BY s.run_id, s.name ORDER BY s.columns IS NULL, s.is_given DESC)
    QUALIFY row_number() OVER (PARTITION BY s.run_id ORDER BY s.is_given DESC) = 1
)
SELECT run_id, name, kind, coalesce(own_columns, columns) AS columns, clock_mhz,
       peak_gmacs * coalesce(own_columns, columns) / columns AS peak_gmacs, gb_per_s,
       column_gb_per_s * coalesce(own_columns, columns) AS ports_gb_per_s,
       coalesce(int16x8_rate::DOUBLE / int8_rate, 1) AS int16x8_factor, coalesce(int16_rate::DOUBLE / int8_rate, 1) AS int16_factor,
       coalesce(bf16_rate::DOUBLE / int8_rate, 1) AS bf16_factor,
       CASE WHEN columns = 1 THEN name
            WHEN own_columns IS NULL THEN concat('all ', columns, ' columns of ', name, ', since the partition is not known')
            ELSE concat(amount(own_columns, 'column'), ' of ', name)
       END AS roof
FROM chosen
UNION ALL
SELECT m.run_id, 'this DPU', 'NPU', 1, NULL, TRY_CAST(p.value AS DOUBLE), NULL, NULL, 1, 1, 1, 'the peak that the file''s own efficiencies imply'
FROM run_members m
JOIN run_properties p ON p.run_id = m.run_id
LEFT JOIN chosen c ON c.run_id = m.run_id
WHERE m.ordinal = 0 AND p.key = 'peak_gmacs' AND p.origin = 'result' AND c.run_id IS NULL
