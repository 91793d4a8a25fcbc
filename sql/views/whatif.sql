-- The most that each change could save in an average inference. The rows overlap, so never add them up.
--
-- run_id      The capture or merged run.
-- timeline    The clock.
-- kind        `offload`, `join`, `conversions`, `stalls` or `roof`.
-- change      What to do.
-- layer       The layer that it is about; the slowest, if there are several.
-- saved_us    The time that it saves at most.
-- saved_pct   The same as a share of the inference.
-- assumption  What must hold for all of that to be saved.
-- rank        Its place in the run, from 1.
--
-- @compute once
-- @key run_id, rank
WITH by_type AS (
    SELECT run_id, timeline, device, op_type, count(*) AS layers, sum(mean_us) AS mean_us, min(mean_us) AS least_us,
           first_value(layer ORDER BY mean_us DESC, ordinal) AS layer,
           bool_or(device = 'NPU') OVER (PARTITION BY run_id, timeline) AS uses_the_npu
    FROM layer_work
    GROUP BY run_id, timeline, device, op_type
),
changes(run_id, timeline, kind, change, layer, saved_us, assumption) AS (
    SELECT run_id, timeline, 'offload', concat('Move ', amount(layers, coalesce(op_type || ' node', 'node')), ' from the CPU to the NPU'), layer, mean_us,
           'The NPU supports them, and they add nothing to its time.'
    FROM by_type
    WHERE device = 'CPU' AND uses_the_npu
    UNION ALL
    SELECT run_id, timeline, 'conversions', concat('Remove ', amount(layers, op_type || ' layer')), layer, mean_us,
           'The layers on both sides take one type and layout, and keep their own times.'
    FROM by_type
    WHERE regexp_like(op_type, '^(reorder|memcpy|transpose|cast|convert|upload|download|float2fix|fix2float)|quantizelinear$', 'i') AND NOT multiplies(op_type)
    UNION ALL
    SELECT run_id, timeline, 'roof', concat('Bring ', layer, ' to the roof'), layer, mean_us * (1 - of_roof_pct / 100),
           concat('It does the same work at the ', tighter_roof, ' roof of ', roof, '. It reaches ', percent(of_roof_pct), ' of that now.')
    FROM roofline
    WHERE macs > 0
-- @include parts/whatif_stalls
-- @include parts/whatif_join
)
SELECT c.run_id, c.timeline, c.kind, c.change, c.layer, c.saved_us,
       100 * c.saved_us / nullif(greatest(s.mean_us, s.layer_sum_us), 0) AS saved_pct, c.assumption,
       row_number() OVER (PARTITION BY c.run_id ORDER BY c.saved_us DESC, c.change, c.timeline)::BIGINT AS rank
FROM run_summary s
JOIN changes c ON c.run_id = s.run_id AND c.timeline = s.timeline
WHERE c.saved_us >= greatest(s.mean_us, s.layer_sum_us) / 1000 AND c.saved_us > 0
