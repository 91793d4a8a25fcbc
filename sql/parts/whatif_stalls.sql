-- The rows of `whatif` for measured stalls.
--
-- @needs counter_totals
UNION ALL
SELECT run_id, timeline, 'stalls', concat('Remove the stalls of ', layer), layer, mean_us * stall_pct / 100,
       concat('Its cores never wait, where they now do ', percent(stall_pct), ' of the time',
              ', bound by ' || nullif(bound, 'unknown'), ' on ' || level, '.')
FROM measured_boundness
WHERE bound <> 'compute'
