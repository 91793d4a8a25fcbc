-- @title Repeated blocks
-- @preview 12
-- @bar share_pct
-- @spare macs_pct, macs
-- @empty No block is repeated.
SELECT timeline, pattern AS block, count(*) AS times, sum(macs) AS macs, sum(macs_pct) AS macs_pct, avg(mean_us) AS each_us,
       sum(mean_us) AS mean_us, sum(share_pct) AS share_pct
FROM block_stats
WHERE run_id = $run AND NOT is_rest
GROUP BY timeline, pattern, depth
HAVING count(*) > 1
ORDER BY timeline, mean_us DESC, macs DESC, depth, pattern
