-- Everything that has a start and a length, laid out in tracks for a timeline viewer. Each process
-- has a clock of its own.
--
-- run_id       The capture or merged run.
-- process      The timeline, after the member if the run is merged, and before the tile or cluster for an event.
-- track        `inferences`, `layers`, or a traced event or engine; with the thread, on the host.
-- kind         `inference`, `layer` or `event`.
-- name         What it is.
-- inference    The inference it belongs to.
-- start_us     Its start. If a trace begins before the timers, the whole timeline moves to start at 0.
-- duration_us  Its length. A nested node is clipped to its parent, which rounding can let it outlast.
-- detail       The operator type, what ended a stall, or a task's full name.
-- member_id    The capture that it is from.
-- timeline     The clock.
WITH clocks AS (
    SELECT m.run_id, m.member_id, t.timeline, t.clock_mhz, t.flow,
           concat(CASE WHEN m.run_id <> m.member_id THEN m.member_id || ' ' END, t.timeline) AS process,
           coalesce(greatest(-s.first_cycle, 0) / t.clock_mhz, 0) AS lead_us
    FROM run_members m
    JOIN timelines t ON t.run_id = m.member_id
    LEFT JOIN (SELECT run_id, timeline, min(start_cycle) AS first_cycle FROM aie_segments WHERE cycles IS NOT NULL GROUP BY run_id, timeline) s
        ON s.run_id = t.run_id AND s.timeline = t.timeline
),
-- Concurrent callers overlap, so each gets a track.
callers AS (
    SELECT run_id, timeline, inference, min(tid) AS thread
    FROM ort_events
    WHERE cat = 'Session' AND name = 'model_run'
    GROUP BY run_id, timeline, inference
)
SELECT c.run_id, c.process, concat('inferences', ' on thread ' || k.thread::TEXT) AS track, 'inference' AS kind,
       concat('inference ', i.inference, CASE WHEN NOT i.is_complete THEN ' (incomplete)' WHEN i.is_warmup THEN ' (warm-up)' END) AS name,
       i.inference, c.lead_us + i.start_ns / 1e3 AS start_us, i.duration_ns / 1e3 AS duration_us, NULL::TEXT AS detail,
       c.member_id, c.timeline
FROM clocks c
JOIN inferences i ON i.run_id = c.member_id AND i.timeline = c.timeline
LEFT JOIN callers k ON k.run_id = i.run_id AND k.timeline = i.timeline AND k.inference = i.inference
UNION ALL
SELECT c.run_id, c.process, concat('layers', CASE c.flow WHEN 'npu_tasks' THEN ' ' ELSE ' on thread ' END || e.thread::TEXT), 'layer', e.layer, e.inference, c.lead_us + e.start_ns / 1e3,
       greatest(least(e.duration_ns, p.start_ns + p.duration_ns - e.start_ns, e.room_ns), 0) / 1e3, e.op_type, c.member_id, c.timeline
FROM clocks c
JOIN (
    -- Start and length are rounded separately, so a layer can also seem to reach into the next.
    SELECT *, lead(start_ns) OVER (PARTITION BY run_id, timeline, thread, parent_id ORDER BY execution_id) - start_ns AS room_ns
    FROM layer_executions
    WHERE basis = 'sample'
) e ON e.run_id = c.member_id AND e.timeline = c.timeline
LEFT JOIN layer_executions p ON p.run_id = e.run_id AND p.execution_id = e.parent_id
UNION ALL
SELECT c.run_id, concat(c.process, ' tile ', lpad(a.tile_col::TEXT, 2), ',', a.tile_row),
       concat(a.module, ' ', a.slot, ' ' || a.event), 'event', coalesce(a.event, concat('slot ', a.slot)), a.inference,
       c.lead_us + a.start_cycle / c.clock_mhz, a.cycles / c.clock_mhz, 'woken by ' || a.woken_by, c.member_id, c.timeline
FROM clocks c
JOIN aie_events a ON a.run_id = c.member_id AND a.timeline = c.timeline
UNION ALL
SELECT c.run_id, concat(c.process, coalesce(' cluster ' || t.cluster::TEXT, ' shared')),
       concat(t.engine, CASE WHEN t.is_variant THEN ' variants' END, ' ', t.lane), 'event', t.layer, 0::INT,
       t.start_ns / 1e3, t.duration_ns / 1e3, t.task, c.member_id, c.timeline
FROM clocks c
JOIN npu_tasks t ON t.run_id = c.member_id AND t.timeline = c.timeline
