-- `compare_caveats('base', 'candidate')` says what a comparison leaves out, and which capture is damaged.
--
-- caveat  One sentence.
SELECT concat(min(damage), '.') AS caveat
FROM compare_damage($base, $candidate)
GROUP BY run_id
UNION ALL
SELECT concat('Left out ', amount(count(*), 'input shape'), ' that only ', run_id, ' has: ',
              array_to_string(array_agg(coalesce(own_shapes, 'unknown') ORDER BY share_pct DESC, own_shapes)[1:3], '; '),
              CASE WHEN count(*) > 3 THEN ' and more' END, '. To compare regardless of shape, use --ignore-shapes.')
FROM compare_series($base, $candidate)
WHERE is_unmatched
GROUP BY run_id
