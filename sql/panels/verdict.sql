-- @title Verdict
-- @empty The two runs share no timeline and input shape that has a steady inference.
SELECT * FROM compare_total($base, $candidate)
ORDER BY CASE WHEN count(*) OVER () > 2 THEN strpos('slower too_noisy faster too_few_samples same', verdict) END,
         timeline, change_pct DESC, shapes
