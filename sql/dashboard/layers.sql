SELECT m.model, s.timeline, s.layer, s.op_type, s.device, s.mean_us / 1000 AS mean_ms, s.share_pct
FROM models m
JOIN layer_stats s ON s.run_id = m.run_id
WHERE s.mean_us IS NOT NULL
