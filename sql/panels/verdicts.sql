-- @title The whole inference
SELECT timeline, shapes, verdict, base_us, candidate_us, change_pct,
       percent(change_low_pct) || ' to ' || percent(change_high_pct) AS "95% interval"
FROM compare_total($base, $candidate)
ORDER BY count(*) OVER () > 15 AND verdict = 'same', timeline, base_us, shapes
