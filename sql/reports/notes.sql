-- Each repair, guess and loss during ingest, with its remedy.
--
-- severity   `error`, `warning` or `info`.
-- code       A stable name for the kind of note.
-- member_id  The capture it is about.
-- file       The file it is about.
-- message    What happened.
-- remedy     What to do about it.
--
-- @title Notes
-- @layout notes
-- @empty Nothing needed repair, and nothing was guessed or lost.
SELECT severity, code, run_id AS member_id, file, message, remedy
FROM ingest_notes
WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run UNION SELECT $run)
ORDER BY CASE severity WHEN 'error' THEN 0 WHEN 'warning' THEN 1 ELSE 2 END, code, run_id, file
