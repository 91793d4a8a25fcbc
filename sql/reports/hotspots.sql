-- The functions and tasks that take the most time, from VTune.
--
-- run_id            The capture.
-- source            The table's title, or else its file.
-- name              The function, task or other row.
-- module            The program or library that holds it.
-- calls             How often it ran.
-- instructions      The instructions that it retired.
-- cpi               Cycles per instruction.
-- memory_bound_pct  The share of pipeline slots in which it waits for memory.
-- total_us          Its own time in the whole collection, summed over threads.
-- share_pct         Its part of the table's time, or else of its clock ticks.
--
-- @title Hotspots
-- @per source
-- @rows 15
-- @bar share_pct
-- @spare instructions, cpi, module
-- @footnote Times are totals over the collection. Tables divide the same time in different ways, so never add across them. vtune_metrics has every column.
-- @empty The run has no VTune table with times. Export one with `vtune -report hotspots -r DIR -format csv -report-output hotspots.csv`.
SELECT run_id, source, name, module, calls, instructions, cpi, memory_bound_pct, total_us, share_pct
FROM hotspots
WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run)
ORDER BY run_id, total_us IS NULL, table_id, share_pct DESC NULLS LAST, name, module
