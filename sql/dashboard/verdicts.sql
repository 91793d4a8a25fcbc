SELECT model, run_id, median_us / 1000 AS latency_ms, change_pct, coalesce(verdict, 'no change') AS verdict, last_step, step_pct, top_finding
FROM models
