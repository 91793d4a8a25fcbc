-- @title Where the timed layers ran
SELECT timeline, device, count(*) AS layers, sum(mean_us) AS mean_us, sum(share_pct) AS share_pct
FROM layer_stats
WHERE run_id = $run AND device IS NOT NULL AND basis <> 'total'
GROUP BY timeline, device
ORDER BY timeline, mean_us DESC, device
