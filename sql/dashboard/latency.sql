-- The dashboard's queries run on vaisql's port and on SQLite, so they keep to what both have.
SELECT coalesce(h.captured_at, r.ingested_at) AS captured_at, h.model || coalesce(' on ' || h.device, '') AS model, h.run_id,
       h.median_us / 1000 AS latency_ms, CASE WHEN h.is_step THEN h.median_us / 1000 END AS step_ms
FROM history h
JOIN runs r ON r.run_id = h.run_id
WHERE h.model IS NOT NULL AND h.median_us IS NOT NULL
