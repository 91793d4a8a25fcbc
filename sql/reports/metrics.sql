-- The figures of a VTune summary that belong to no function or kernel, and the facts of a result folder.
--
-- run_id  The capture.
-- name    What the figure is nested under, or the device that it is about.
-- metric  VTune's name for it.
-- text    Its value as written.
-- value   The same in seconds, bytes, hertz or percent.
--
-- @title VTune metrics
-- @hide value
-- @empty The run has no VTune summary. Export one with `vtune -report summary -r DIR -report-output summary.txt`.
WITH figures AS (
    SELECT m.run_id, replace(m.name, 'Collection and Platform Info', 'Platform') AS name, m.metric, m.text, m.value
    FROM vtune_metrics m
    LEFT JOIN vtune_rows r ON r.run_id = m.run_id AND r.row_id = m.row_id
    LEFT JOIN vtune_tables t ON t.run_id = r.run_id AND t.table_id = r.table_id
    WHERE m.run_id IN (SELECT member_id FROM run_members WHERE run_id = $run)
      AND m.text IS NOT NULL AND coalesce(m.name, '') <> 'context' AND (m.row_id IS NULL OR (t.title IS NOT NULL AND t.timeline IS NULL AND t.grouped_by <> 'Computing Task'))
)
SELECT * FROM figures
ORDER BY run_id, (name LIKE 'Platform%') IS TRUE, name NULLS FIRST, metric
