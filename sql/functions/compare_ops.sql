-- `compare_ops('base', 'candidate')` judges operator types, which stay meaningful when a recompile
-- renames or fuses every layer. A sample is a type's summed self time in one inference.
--
-- timeline           The clock.
-- op_type            The operator type. Generated names of fused subgraphs lose their numbers.
-- device             What ran it in the base, or else in the candidate.
-- base_samples       The samples in the base.
-- candidate_samples  The samples in the candidate.
-- base_us            The median of the base's captures' medians.
-- candidate_us       The same for the candidate.
-- change_us          The time lost; negative if it was gained.
-- change_pct         The same as a share of the base.
-- change_low_pct     The low end of its 95% confidence interval. NULL with too few samples.
-- change_high_pct    The high end.
-- p_value            The test of its own change, corrected across types by Benjamini-Hochberg.
-- verdict            As in `compare`.
-- share_pct          Its part of the base's summed medians.
-- base_averages      From a source with no samples: the base's captures, each of which counts as one value.
-- candidate_averages  The same for the candidate.
-- shapes             The model's inputs, where they vary.
-- shift_pct          The change that the types of its device share. NULL if it has no such peers.
-- own_change_pct     Its change beyond that shift, which is what the verdict is about.
-- captures_needed    If it is `too_noisy`, the captures a side to try next.
WITH run_devices AS (
    SELECT t.is_candidate, t.run_id, t.own_timeline, t.timeline, l.layer, l.op_family, l.device,
           min(l.device) OVER own = max(l.device) OVER own AS has_one_device
    FROM compare_timelines($base, $candidate) t
    JOIN run_layers l ON l.run_id = t.run_id AND l.timeline = t.own_timeline
    WINDOW own AS (PARTITION BY t.is_candidate, t.timeline)
),
-- Where each run used one device, a type is the same type on the other's.
keyed AS (
    SELECT *, concat_ws(' ', timeline, CASE WHEN NOT bool_and(has_one_device) OVER (PARTITION BY timeline) THEN device END, op_family) AS item
    FROM run_devices
),
observations AS (
    SELECT l.is_candidate, s.member_id, l.own_timeline, s.shapes AS own_shapes, l.item, min(l.device) AS device, false AS is_rebuilt, s.inference,
           sum(s.self_ns) AS ns, sum(s.cycles) AS cycles
    FROM keyed l
    JOIN layer_observations s ON l.run_id = s.run_id AND l.own_timeline = s.timeline AND l.layer = s.layer
    GROUP BY l.is_candidate, s.member_id, l.own_timeline, s.shapes, s.inference, l.item
),
-- @include parts/change_test
, judged AS (
    SELECT *,
-- @include parts/verdict
           AS verdict
    FROM tested
),
types AS (
    SELECT item, min(op_family) AS op_type, coalesce(min(device) FILTER (WHERE NOT is_candidate), min(device)) AS device
    FROM keyed
    GROUP BY item
)
SELECT timeline, op_type, device, base_samples, candidate_samples, base_us, candidate_us, change_us,
       change_pct, change_low_pct, change_high_pct, p_value, verdict,
       100 * base_us / nullif(base_total_us, 0) AS share_pct, base_averages, candidate_averages,
       shapes, shift_pct, tested_pct AS own_change_pct, CASE verdict WHEN 'too_noisy' THEN captures_needed END AS captures_needed
FROM types k
JOIN judged t ON t.item = k.item
ORDER BY abs(change_us) DESC, timeline, op_type, shapes
