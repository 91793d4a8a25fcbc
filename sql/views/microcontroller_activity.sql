-- How long each microcontroller spends in each layer, for those whose timer records have the same
-- ids as the first one's.
--
-- run_id    The capture or merged run.
-- timeline  The clock.
-- layer     The layer.
-- segment   The microcontroller's segment of the timer file. An idle one has none, so this need not
--           be its number in the array.
-- cycles    The median over the steady inferences.
WITH per_inference AS (
    SELECT i.run_id, r.timeline, r.layer, r.segment, sum(r.span_cycles) AS cycles
    FROM steady_inferences i
    JOIN timer_records r ON r.run_id = i.member_id AND r.timeline = i.timeline AND r.inference = i.inference
    WHERE r.span_cycles IS NOT NULL
    GROUP BY i.run_id, i.member_id, r.timeline, r.inference, r.layer, r.segment
)
SELECT run_id, timeline, layer, segment, counted_percentile(cycles::DOUBLE, 0.5) AS cycles
FROM per_inference
GROUP BY run_id, timeline, layer, segment
