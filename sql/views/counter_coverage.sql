-- Which of the counters that boundness uses a run has, and how to capture those it lacks.
--
-- run_id       The capture or merged run.
-- timeline     An NPU clock.
-- channel      The DDR channel; NULL for a core counter.
-- counter      The counter.
-- tiles        The tiles on which it was measured. 0 if it was not.
-- layers       The layers for which it was.
-- covered_pct  The part of the layers' steady time that it watched, in the members that measured it.
--              Under 100 when a trace was cut off or a probe did not fire.
-- setting      How to capture it: an `aie_tile` or `interface_tile` for `profiling_runtime_config.control_instrumentation`
--              in `vitisai_config.json`, or the metric set of a trace.
-- ordinal      The counter's place in this list.
WITH
-- @include parts/counter_ways
core_counters(place, counter) AS (
    VALUES (0, 'stall'), (1, 'memory_stall'), (2, 'stream_stall'), (3, 'cascade_stall'), (4, 'lock_stall'),
           (5, 'ifm_wait'), (6, 'weights_wait')
),
channels(place, direction, number) AS (
    VALUES (10, 'read', '0'), (20, 'read', '1'), (30, 'write', '0'), (40, 'write', '1')
),
shim_counters(place, counter) AS (
    VALUES (0, 'running'), (1, 'ddr_wait')
),
wanted AS (
    SELECT place AS ordinal, '' AS channel, counter, 'aie_tile: compute_io_bound' AS setting,
           CASE WHEN place < 5 THEN 'all_stalls' ELSE 'the core''s input ports' END AS traced
    FROM core_counters
    UNION ALL
    SELECT c.place + s.place, c.direction || c.number, s.counter,
           concat('interface_tile: detailed_ddr_', c.direction, '_bandwidth:', c.number),
           concat(CASE c.direction WHEN 'read' THEN 'input' ELSE 'output' END, CASE s.place WHEN 0 THEN '_ports' ELSE '_ports_details' END)
    FROM channels c CROSS JOIN shim_counters s
),
layer_time AS (
    SELECT i.run_id, i.member_id, i.timeline, sum(e.cycles) AS cycles
    FROM run_timelines k
    JOIN steady_inferences i ON i.run_id = k.run_id AND i.timeline = k.timeline
    JOIN layer_executions e ON e.run_id = i.member_id AND e.timeline = i.timeline AND e.inference = i.inference
    WHERE k.clock_mhz IS NOT NULL AND e.cycles IS NOT NULL
    GROUP BY i.run_id, i.member_id, i.timeline
),
per_member AS (
    SELECT m.run_id, m.member_id, c.timeline, coalesce(c.channel, '') AS channel, c.counter,
           count(DISTINCT c.tile_col * 1000 + c.tile_row) AS tiles, count(DISTINCT c.layer) AS layers,
           sum(c.window_cycles) AS window_cycles
    FROM run_members m
    JOIN counter_totals c ON c.run_id = m.member_id
    WHERE c.executions > 0 AND c.layer IS NOT NULL
    GROUP BY m.run_id, m.member_id, c.timeline, c.channel, c.counter
)
SELECT t.run_id, t.timeline, nullif(w.channel, '') AS channel, w.counter,
       coalesce(max(m.tiles), 0) AS tiles, coalesce(max(m.layers), 0) AS layers,
       100e0 * sum(m.window_cycles) / nullif(sum(m.tiles * t.cycles), 0) AS covered_pct,
       CASE WHEN y.way IN ('trace', 'none') THEN 'a trace of ' || w.traced
            WHEN y.has_stalls AND w.counter IN ('ifm_wait', 'weights_wait') THEN 'a later XRT, or a trace'
            ELSE w.setting
       END AS setting,
       w.ordinal
FROM layer_time t
JOIN ways y ON y.way_run = t.run_id AND y.way_timeline = t.timeline
CROSS JOIN wanted w
LEFT JOIN per_member m
    ON m.run_id = t.run_id AND m.member_id = t.member_id AND m.timeline = t.timeline AND m.channel = w.channel AND m.counter = w.counter
GROUP BY t.run_id, t.timeline, w.channel, w.counter, w.setting, w.traced, w.ordinal, y.way, y.has_stalls
