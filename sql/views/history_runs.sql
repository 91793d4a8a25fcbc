-- The runs that `history` has, in order of capture. The members of a merged run are left out, so four
-- passes count once.
--
-- run_id       The run.
-- model        Its model.
-- captured_at  When it was captured, if its files say. Otherwise it is placed by its ingest.
-- ordinal      Its place among the runs of its model, from 0.
--
-- @key run_id
SELECT run_id, model, captured_at,
       row_number() OVER (PARTITION BY model ORDER BY coalesce(captured_at, ingested_at), ingested_at, run_id)::BIGINT - 1 AS ordinal
FROM runs
WHERE run_id IN (SELECT run_id FROM run_members) AND run_id NOT IN (SELECT member_id FROM run_members WHERE member_id <> run_id)
