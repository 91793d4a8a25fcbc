-- @title In the model's runs
-- @keep run_id
-- @bar mean_us
SELECT s.run_id, s.timeline, r.captured_at, s.median_us, s.share_pct, s.mean_us
FROM runs r
JOIN layer_stats s ON s.run_id = r.run_id
WHERE s.layer = $layer AND r.run_id NOT IN (SELECT member_id FROM run_members WHERE member_id <> run_id)
ORDER BY s.timeline, coalesce(r.captured_at, r.ingested_at), r.ingested_at
