-- The view layer_stats in DuckDB's SQL, over the files of the store in STORE.
WITH steady AS (
    SELECT m.run_id, m.member_id, i.timeline, i.inference
    FROM 'STORE/run_members/*.parquet' m JOIN 'STORE/inferences/*.parquet' i ON i.run_id = m.member_id
    WHERE i.is_complete AND NOT i.is_warmup
),
counts AS (
    SELECT run_id, timeline, count(*) AS inferences FROM steady GROUP BY ALL
),
samples AS (
    SELECT i.run_id, i.member_id, i.timeline, i.inference, e.layer,
           count(*) AS executions, sum(e.self_ns)::BIGINT AS self_ns, sum(e.cycles)::BIGINT AS cycles
    FROM steady i
    JOIN 'STORE/layer_executions/*.parquet' e
        ON e.run_id = i.member_id AND e.timeline = i.timeline AND e.inference = i.inference
    GROUP BY ALL
),
per_layer AS (
    SELECT run_id, timeline, layer, count(*) AS samples, sum(self_ns) AS total_ns,
           median(self_ns) / 1e3 AS median_us, quantile_cont(self_ns, 0.95) / 1e3 AS p95_us,
           stddev_samp(self_ns) / 1e3 AS stddev_us, min(self_ns) / 1e3 AS min_us, max(self_ns) / 1e3 AS max_us,
           median(cycles) AS median_cycles, median(executions) AS executions
    FROM samples GROUP BY ALL
),
layers AS (
    SELECT m.run_id, l.timeline, l.layer, l.op_type, l.device, l.ordinal
    FROM 'STORE/run_members/*.parquet' m JOIN 'STORE/layers/*.parquet' l ON l.run_id = m.member_id
    QUALIFY row_number() OVER (PARTITION BY m.run_id, l.timeline, l.layer ORDER BY m.ordinal) = 1
)
SELECT run_id, timeline, layer, op_type, device, samples, median_us, total_ns / 1e3 / inferences AS mean_us,
       p95_us, stddev_us, 100 * total_ns / nullif(sum(total_ns) OVER (PARTITION BY run_id, timeline), 0) AS share_pct,
       min_us, max_us, median_cycles, executions, ordinal
FROM per_layer JOIN counts USING (run_id, timeline) JOIN layers USING (run_id, timeline, layer)
