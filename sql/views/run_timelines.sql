-- Each timeline of a run once, with what it times.
--
-- run_id           The capture or merged run.
-- timeline         The clock.
-- kind             `host`, `npu`, `gpu`, `cpu` or `api`.
-- spans_inference  True if its inferences are whole, as the program that asked for them sees them, and not
--                  one device's part.
-- clock_mhz        The clock that turned its cycles into time; the slowest, if the members differ.
-- clock_source     Where that came from.
-- flow             How it was read.
-- includes         What its latency includes, if that is particular to its source.
-- layer_unit       What a layer's time is, likewise.
-- session          The session's own name.
--
-- Store format 1 recorded neither the kind nor the span, and its names say both.
--
-- @compute once
-- @key run_id, timeline
SELECT m.run_id, renamed(t.timeline, m.renamed_timelines) AS timeline,
       min(coalesce(t.kind, split_part(t.timeline, ':', 1))) AS kind,
       bool_and(coalesce(t.spans_inference, split_part(t.timeline, ':', 1) = 'host')) AS spans_inference,
       min(t.clock_mhz) AS clock_mhz, min(t.clock_source) AS clock_source,
       min(t.flow) AS flow, min(t.includes) AS includes, min(t.layer_unit) AS layer_unit, min(t.session) AS session
FROM run_members m
JOIN timelines t ON t.run_id = m.member_id
GROUP BY 1, 2
