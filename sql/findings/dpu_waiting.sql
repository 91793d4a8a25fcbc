-- A fifth or more of the runtime's calls to a DPU lies outside the core's own time.
--
-- @needs dpu_times
WITH subgraphs AS (
    SELECT m.run_id, t.timeline, t.name, avg(t.software_ns) / 1e3 AS software_us, avg(t.software_ns - t.hardware_ns) / 1e3 AS outside_us
    FROM run_members m
    JOIN dpu_times t ON t.run_id = m.member_id
    WHERE t.hardware_ns IS NOT NULL
    GROUP BY m.run_id, t.timeline, t.name
)
SELECT run_id, 'warning' AS severity, 'host_overhead' AS code, first_value(name ORDER BY outside_us DESC, name) AS layer,
       concat(percent(100 * sum(outside_us) / sum(software_us)), ' of the calls to the DPU (', duration(sum(outside_us)), ') lies outside the core''s own time.') AS evidence,
       'Each call has a fixed cost, which grows when threads compete for the processors: use fewer threads, or fewer and larger subgraphs. `vaisql report dpu` has each core.' AS advice,
       sum(outside_us) AS impact_us
FROM subgraphs
GROUP BY run_id, timeline
HAVING sum(outside_us) >= 0.2 * sum(software_us)
