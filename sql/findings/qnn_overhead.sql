-- Half of QNN's call or more is not the graph's own work.
--
-- @needs qnn_events
WITH phases AS (
    SELECT run_id, part, mean_us, share_pct, part LIKE 'the graph on%' OR part LIKE '%(execute)%' AS is_the_graph
    FROM host_stats
    WHERE source = 'qnn timers' AND stage = 'inference'
)
SELECT run_id, 'warning' AS severity, 'host_overhead' AS code, NULL::TEXT AS layer,
       concat(percent(sum(share_pct)), ' of QNN''s call (', duration(sum(mean_us)), ') is not the graph''s own work; the most is ',
              first_value(part ORDER BY mean_us DESC, part), '.') AS evidence,
       'Profiling at the levels detailed and optrace costs much of that, so check at basic. If it stays, set htp_performance_mode to burst, and give each call more work.' AS advice,
       sum(mean_us) AS impact_us
FROM phases
WHERE NOT is_the_graph
GROUP BY run_id
HAVING sum(share_pct) >= 50
