-- @title Repeated blocks
-- @empty No block is repeated.
SELECT timeline, shapes, regexp_replace(block, '([._/])[0-9]+\b', '\1*', 'g') AS block, count(*) AS times, sum(base_us) AS base_us,
       sum(candidate_us) AS candidate_us, sum(change_us) AS change_us, 100 * sum(change_us) / nullif(sum(base_us), 0) AS change_pct
FROM compare_blocks($base, $candidate)
GROUP BY 1, 2, 3
HAVING count(*) > 1
ORDER BY 7, 1, 2, 3
