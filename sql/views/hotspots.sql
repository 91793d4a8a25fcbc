-- The rows of VTune's tables, with those of one name and module combined.
--
-- run_id            The capture.
-- table_id          The table. Never add across tables: they divide the same time in different ways.
-- source            Its title, or else its file.
-- grouped_by        What its rows are.
-- name              The function, task or other row.
-- module            The program or library that holds it.
-- total_us          Its own time in the whole collection, summed over threads.
-- share_pct         Its part of the table's time; in a table of hardware events, of its clock ticks.
-- calls             How often it ran.
-- instructions      The instructions that it retired.
-- cpi               Cycles per instruction.
-- memory_bound_pct  The share of pipeline slots in which it waits for memory.
--
-- @compute once
WITH known AS (
    SELECT run_id, row_id,
           max(value) FILTER (WHERE metric IN ('Instructions Retired', 'Hardware Event Count:INST_RETIRED.ANY')) AS instructions,
           max(value) FILTER (WHERE metric IN ('Clockticks', 'Hardware Event Count:CPU_CLK_UNHALTED.THREAD')) AS ticks,
           max(value) FILTER (WHERE metric = 'CPI Rate') AS cpi,
           max(value) FILTER (WHERE metric = 'Memory Bound(%)') AS memory_bound_pct
    FROM vtune_metrics
    GROUP BY run_id, row_id
),
combined AS (
    SELECT t.run_id, t.table_id, coalesce(t.title, t.file) AS source, t.grouped_by, r.name, r.module,
           sum(r.total_ns / 1e3) AS total_us, sum(r.calls) AS calls, sum(k.instructions) AS instructions, sum(k.ticks) AS ticks,
           coalesce(sum(k.ticks) / nullif(sum(k.instructions), 0), sum(k.cpi * k.instructions) / nullif(sum(k.instructions), 0), max(k.cpi)) AS cpi,
           sum(k.memory_bound_pct * r.total_ns) / nullif(sum(r.total_ns::DOUBLE), 0) AS memory_bound_pct
    FROM vtune_tables t
    JOIN vtune_rows r ON r.run_id = t.run_id AND r.table_id = t.table_id
    LEFT JOIN known k ON k.run_id = r.run_id AND k.row_id = r.row_id
    WHERE r.name <> '[Outside any task]' AND NOT (t.grouped_by = 'Function Stack' AND r.depth = 0 AND r.name = 'Total')
    GROUP BY t.run_id, t.table_id, t.title, t.file, t.grouped_by, r.name, r.module
)
SELECT run_id, table_id, source, grouped_by, name, module, total_us,
       100 * coalesce(total_us / nullif(sum(total_us) OVER own, 0), ticks / nullif(sum(ticks) OVER own, 0)) AS share_pct,
       calls, try_cast(instructions AS BIGINT) AS instructions, cpi, memory_bound_pct
FROM combined
WHERE coalesce(total_us, ticks, instructions) IS NOT NULL
WINDOW own AS (PARTITION BY run_id, table_id)
