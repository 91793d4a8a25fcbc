-- Every run in the store, in order of ingest.
--
-- run_id       The run.
-- kind         `capture` or `merged`.
-- model        Its model.
-- device       Its hardware.
-- inferences   The steady inferences on its main timeline: the host's if it has one, else the NPU's.
-- median_us    Their median length, or what stands for it in `main_timelines.latency_us`.
-- captured_at  When it was captured.
-- ingested_at  When it entered the store.
-- merged_into  The merged runs that it is a member of.
-- tags         Its tags.
--
-- @title Runs
-- @keep run_id
-- @fold merged_into
-- @spare ingested_at, device, kind, inferences, captured_at
-- @empty The store holds no runs. Add one with `vaisql ingest PATH`.
WITH holders AS (
    SELECT member_id, string_agg(run_id, ',' ORDER BY run_id) AS merged_into
    FROM run_members
    WHERE run_id <> member_id
    GROUP BY member_id
)
SELECT r.run_id, r.kind, r.model, r.device, l.inferences, l.latency_us AS median_us, r.captured_at, r.ingested_at, h.merged_into, t.tags
FROM runs r
LEFT JOIN main_timelines l ON l.run_id = r.run_id
LEFT JOIN holders h ON h.member_id = r.run_id
LEFT JOIN run_tags t ON t.run_id = r.run_id
WHERE r.run_id IN (SELECT run_id FROM run_members)
ORDER BY r.ingested_at, r.run_id
