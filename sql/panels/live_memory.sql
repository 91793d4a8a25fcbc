-- @title Temporary memory along the program
-- @empty The profile has no liveness.
SELECT step, program_type, name, temporary_bytes, CASE WHEN temporary_bytes = max(temporary_bytes) OVER () THEN 'peak' END AS standing
FROM ipu_programs
WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run AND ordinal = 0) AND temporary_bytes IS NOT NULL
ORDER BY step
