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
       concat('Set htp_performance_mode to burst, and give each call more work.',
              CASE WHEN count(detailed) > 0 THEN ' But first check at profiling_level basic, since counting cycles costs much of that.' END) AS advice,
       sum(mean_us) AS impact_us
FROM phases
LEFT JOIN (SELECT DISTINCT run_id AS detailed FROM run_layers) ON detailed = run_id
WHERE NOT is_the_graph
GROUP BY run_id
HAVING sum(share_pct) >= 50
