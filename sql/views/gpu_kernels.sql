-- What an Intel GPU's vector engines do during each kernel, from VTune. Rows of one name are combined,
-- weighted by time.
--
-- run_id                 The capture.
-- table_id               The table.
-- source                 Its title, or else its file.
-- kernel                 The kernel, copy or barrier.
-- calls                  How often it ran.
-- total_us               Its time in the whole collection.
-- share_pct              Its part of the table's time.
-- active_pct             The share of that time in which the engines execute.
-- stalled_pct            In which they have threads, and all are stalled.
-- idle_pct               In which they have none.
-- occupancy_pct          The share of their thread slots that are filled.
-- l3_read_gb_per_s       What it reads from the GPU's L3 cache.
-- l3_write_gb_per_s      What it writes there.
-- memory_read_gb_per_s   What it reads from memory.
-- memory_write_gb_per_s  What it writes there.
--
-- @compute once
WITH kernels AS (
    SELECT t.run_id, t.table_id, coalesce(t.title, t.file) AS source, r.row_id, r.name, r.calls, r.total_ns / 1e3 AS us
    FROM vtune_tables t
    JOIN vtune_rows r ON r.run_id = t.run_id AND r.table_id = t.table_id
    WHERE t.grouped_by IN ('Computing Task', 'Source Computing Task') AND r.name <> '[Outside any task]'
),
totals AS (
    SELECT run_id, table_id, source, name, sum(calls) AS calls, sum(us) AS total_us
    FROM kernels
    GROUP BY run_id, table_id, source, name
),
-- Older GPUs say EU for XVE.
weighted AS (
    SELECT k.run_id, k.table_id, k.name, regexp_replace(m.metric, '^EU ', 'XVE ') AS metric,
           coalesce(sum(m.value * k.us) / nullif(sum(k.us), 0), avg(m.value)) AS value
    FROM kernels k
    JOIN vtune_metrics m ON m.run_id = k.run_id AND m.row_id = k.row_id
    WHERE m.value IS NOT NULL
    GROUP BY k.run_id, k.table_id, k.name, m.metric
),
known AS (
    SELECT run_id, table_id, name,
           max(value) FILTER (WHERE metric = 'XVE Array:Active(%)') AS active_pct,
           max(value) FILTER (WHERE metric = 'XVE Array:Stalled(%)') AS stalled_pct,
           max(value) FILTER (WHERE metric = 'XVE Array:Idle(%)') AS idle_pct,
           max(value) FILTER (WHERE metric IN ('XVE Threads Occupancy(%)', 'Occupancy(%)')) AS occupancy_pct,
           max(value) FILTER (WHERE metric LIKE 'GPU L3:Average Bandwidth%:Read') AS l3_read_gb_per_s,
           max(value) FILTER (WHERE metric LIKE 'GPU L3:Average Bandwidth%:Write') AS l3_write_gb_per_s,
           max(value) FILTER (WHERE metric LIKE 'GPU Memory Bandwidth%:Read') AS memory_read_gb_per_s,
           max(value) FILTER (WHERE metric LIKE 'GPU Memory Bandwidth%:Write') AS memory_write_gb_per_s
    FROM weighted
    GROUP BY run_id, table_id, name
)
SELECT t.run_id, t.table_id, t.source, t.name AS kernel, t.calls, t.total_us,
       100 * t.total_us / nullif(sum(t.total_us) OVER (PARTITION BY t.run_id, t.table_id), 0) AS share_pct,
       k.active_pct, k.stalled_pct, k.idle_pct, k.occupancy_pct,
       k.l3_read_gb_per_s, k.l3_write_gb_per_s, k.memory_read_gb_per_s, k.memory_write_gb_per_s
FROM totals t
LEFT JOIN known k ON k.run_id = t.run_id AND k.table_id = t.table_id AND k.name = t.name
