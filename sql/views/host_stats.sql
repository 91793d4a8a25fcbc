-- Where host time goes, from ONNX Runtime profiles and the runtime's host timers. The rows of one
-- source and stage add up; different sources describe the same work again.
--
-- run_id     The capture or merged run.
-- source     A host timeline, or `inference timers`, `subgraph timers`, `partition timers` or `benchmark_app timers`.
-- stage      `setup` happens once; `inference` happens every time. A profile's warm-up is left out.
-- part       What took the time.
-- calls      How often it happened.
-- mean_us    The time of one call.
-- total_us   The time of all calls.
-- share_pct  Its part of the time of its source and stage.
--
-- @compute once
WITH session_setup AS (
    SELECT m.run_id, renamed(e.timeline, m.renamed_timelines) AS source, 'setup' AS stage, e.name AS part, count(*) AS calls, sum(e.dur_us) * 1e0 AS total_us
    FROM run_members m
    JOIN ort_events e ON e.run_id = m.member_id
    WHERE e.cat = 'Session' AND (e.name LIKE 'model_loading%' OR e.name = 'session_initialization')
    GROUP BY 1, 2, e.name
),
layer_totals AS (
    SELECT s.run_id, s.timeline, s.layer, sum(s.executions) AS calls, sum(s.self_ns) AS self_ns
    FROM run_timelines t
    JOIN layer_samples s ON s.run_id = t.run_id AND s.timeline = t.timeline
    WHERE t.kind = 'host'
    GROUP BY s.run_id, s.timeline, s.layer
),
nodes AS (
    SELECT s.run_id, s.timeline AS source, 'inference' AS stage,
           CASE l.device WHEN 'NPU' THEN 'NPU calls' ELSE ltrim(concat(l.device, ' nodes')) END AS part,
           sum(s.calls) AS calls, sum(s.self_ns) / 1e3 AS total_us
    FROM layer_totals s
    JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
    GROUP BY s.run_id, s.timeline, l.device
),
outside_nodes AS (
    SELECT i.run_id, i.timeline AS source, 'inference' AS stage, 'outside all nodes' AS part,
           count(*) AS calls, sum(unattributed_ns) / 1e3 AS total_us
    FROM run_timelines t
    JOIN steady_inferences i ON i.run_id = t.run_id AND i.timeline = t.timeline
    WHERE t.kind = 'host'
    GROUP BY i.run_id, i.timeline
),
timers AS (
    SELECT m.run_id, t.source || ' timers' AS source,
           CASE WHEN t.source = 'benchmark_app' OR t.phase = 'context_init' OR t.phase LIKE 'QNN (%' AND t.phase <> 'QNN (execute) time'
                      OR t.phase LIKE 'ExecuteRunner preparation%' THEN 'setup' ELSE 'inference' END AS stage,
           concat_ws(': ', t.phase, t.subgraph, t.section) AS part,
           count(*) AS calls, sum(t.self_ns) / 1e3 AS total_us
    FROM run_members m
    JOIN host_timers t ON t.run_id = m.member_id
    WHERE t.self_ns IS NOT NULL
    GROUP BY m.run_id, t.source, t.phase, t.subgraph, t.section
),
parts AS (
    SELECT * FROM session_setup
    UNION ALL SELECT * FROM nodes
    UNION ALL SELECT * FROM outside_nodes
    UNION ALL SELECT * FROM timers
)
SELECT run_id, source, stage, part, calls, total_us / calls AS mean_us, total_us,
       100 * total_us / nullif(sum(total_us) OVER (PARTITION BY run_id, source, stage), 0) AS share_pct
FROM parts
