-- The notes for the summary. The captures of a merged run tend to have the same ones, and each is told once.
--
-- @title Notes
-- @layout notes
-- @needs ingest_notes
WITH placed AS (
    SELECT *, dense_rank() OVER (PARTITION BY severity, code, message ORDER BY run_id)::BIGINT AS place
    FROM ingest_notes
    WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run UNION SELECT $run)
),
counted AS (
    SELECT *, max(place) OVER (PARTITION BY severity, code, message) AS captures FROM placed
)
SELECT severity, code, run_id AS member_id, file, 'and ' || amount(nullif(captures - 1, 0), 'more capture') AS others, message, remedy
FROM counted
WHERE place = 1
ORDER BY CASE severity WHEN 'error' THEN 0 WHEN 'warning' THEN 1 ELSE 2 END, code, run_id, file
