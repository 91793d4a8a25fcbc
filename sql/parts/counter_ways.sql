-- How each NPU timeline gets its counters, which decides what advice can be followed: `trace`; `dtrace`;
-- `bandwidth` for dumps with nothing else; or `none`, since the flows of Ryzen AI's older compilers take no setting.
ways AS (
    SELECT m.run_id AS way_run, t.timeline AS way_timeline, bool_or(c.counter LIKE '%stall') IS TRUE AS has_stalls,
           CASE WHEN bool_or(c.module IS NOT NULL) OR bool_or(t.flow = 'trace') THEN 'trace'
                WHEN bool_and(c.counter = 'running') THEN 'bandwidth'
                WHEN count(c.counter) = 0 AND bool_or(t.flow IN ('dpu', 'dynamic_dispatch')) THEN 'none'
                ELSE 'dtrace'
           END AS way
    FROM run_members m
    JOIN timelines t ON t.run_id = m.member_id
    LEFT JOIN counter_totals c ON c.run_id = m.member_id
    GROUP BY m.run_id, t.timeline
),
