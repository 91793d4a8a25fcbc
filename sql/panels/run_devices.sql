-- @title Devices
SELECT device FROM run_summary WHERE run_id = $run AND device IS NOT NULL GROUP BY device ORDER BY min(timeline)
