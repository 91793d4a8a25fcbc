-- `compare('base', 'candidate')` judges each layer of two runs, once for each input shape that both have.
-- Layers that the runs fused differently are judged as one group. Selectors work too.
--
-- timeline           The clock.
-- layer              The layer, by its name in the base if it is there. A group reads `/ffn/up/MatMul + Add`.
-- candidate_layer    Its name in the candidate.
-- op_type            Its operator type.
-- base_samples       The samples in the base.
-- candidate_samples  The samples in the candidate.
-- base_us            The median of the base's captures' medians.
-- candidate_us       The same for the candidate.
-- change_us          The time lost; negative if it was gained.
-- change_pct         The same as a share of the base.
-- change_low_pct     The low end of its 95% confidence interval. NULL with too few samples.
-- change_high_pct    The high end.
-- p_value            The test of its own change, corrected across layers by Benjamini-Hochberg.
-- raw_p_value        The same before that correction.
-- matched_by         `position`, `name`, `timer_id`, `node`, `order` or `group`.
-- verdict            `slower`, `faster`, `same`, `too_noisy`, `too_few_samples`, `added` or `removed`.
-- share_pct          Its part of the base's time in all layers.
-- base_device        What ran it in the base.
-- candidate_device   What ran it in the candidate.
-- base_bound         What it waited for in the base, where that was measured.
-- candidate_bound    What it waited for in the candidate.
-- base_averages      From a source with no samples: the base's captures, each of which counts as one value.
-- candidate_averages  The same for the candidate.
-- shapes             The model's inputs, where they vary.
-- shift_pct          The change that the layers of its device share. NULL if it has no such peers.
-- own_change_pct     Its change beyond that shift, which is what the verdict is about.
-- base_captures      The base's captures that have it.
-- candidate_captures  The same for the candidate.
-- captures_needed    If it is `too_noisy`, the captures a side to try next.
WITH members AS (
    SELECT t.run_id, t.own_timeline, p.*, s.op_type, s.device, s.ordinal, coalesce(p.matched_by = 'group', false) AS is_grouped
    FROM compare_pairs($base, $candidate) p
    JOIN compare_timelines($base, $candidate) t ON t.is_candidate = p.is_candidate AND t.timeline = p.timeline
    JOIN run_layers s ON s.run_id = t.run_id AND s.timeline = t.own_timeline AND s.layer = p.layer
),
observations AS (
    SELECT m.is_candidate, s.member_id, m.own_timeline, s.shapes AS own_shapes, m.pair AS item, m.device, m.is_grouped AS is_rebuilt,
           s.inference, s.self_ns AS ns, s.cycles
    FROM members m
    JOIN layer_observations s ON s.run_id = m.run_id AND s.timeline = m.own_timeline AND s.layer = m.layer
    WHERE NOT m.is_grouped
    UNION ALL
    SELECT m.is_candidate, s.member_id, m.own_timeline, s.shapes, m.pair, max(m.device), true, s.inference, sum(s.self_ns), sum(s.cycles)
    FROM members m
    JOIN layer_observations s ON s.run_id = m.run_id AND s.timeline = m.own_timeline AND s.layer = m.layer
    WHERE m.is_grouped
    GROUP BY m.is_candidate, s.member_id, m.own_timeline, s.shapes, m.pair, s.inference
),
-- @include parts/change_test
, described AS (
    SELECT m.*, s.share_pct, concat_ws(' on ', nullif(b.bound, 'unknown'), b.level) AS cause
    FROM members m
    JOIN layer_stats s ON s.run_id = m.run_id AND s.timeline = m.own_timeline AND s.layer = m.layer
    LEFT JOIN measured_boundness b ON b.run_id = m.run_id AND b.timeline = m.own_timeline AND b.layer = m.layer
),
sides AS (
    SELECT pair, matched_by, is_candidate, layer, op_type, share_pct, device, cause FROM described WHERE NOT is_grouped
    UNION ALL
    SELECT pair, matched_by, is_candidate, joined_names(string_agg(layer, chr(10) ORDER BY share_pct DESC, ordinal)::TEXT),
           first_value(op_type ORDER BY share_pct DESC, ordinal), sum(share_pct),
           first_value(device ORDER BY share_pct DESC, ordinal), first_value(cause ORDER BY share_pct DESC, ordinal)
    FROM described
    WHERE is_grouped
    GROUP BY pair, matched_by, is_candidate
),
pairs AS (
    SELECT pair, matched_by,
           max(layer) FILTER (WHERE NOT is_candidate) AS base_layer,
           max(layer) FILTER (WHERE is_candidate) AS candidate_layer,
           coalesce(max(op_type) FILTER (WHERE NOT is_candidate), max(op_type)) AS op_type,
           max(share_pct) FILTER (WHERE NOT is_candidate) AS share_pct,
           max(device) FILTER (WHERE NOT is_candidate) AS base_device,
           max(device) FILTER (WHERE is_candidate) AS candidate_device,
           max(nullif(cause, '')) FILTER (WHERE NOT is_candidate) AS base_bound,
           max(nullif(cause, '')) FILTER (WHERE is_candidate) AS candidate_bound
    FROM sides
    GROUP BY pair, matched_by
),
judged AS (
    SELECT *,
-- @include parts/verdict
           AS verdict
    FROM tested
)
SELECT timeline, coalesce(base_layer, candidate_layer) AS layer, candidate_layer, op_type,
       base_samples, candidate_samples, base_us, candidate_us, change_us,
       change_pct, change_low_pct, change_high_pct, p_value, raw_p_value, matched_by, verdict,
       CASE WHEN shapes IS NULL THEN share_pct ELSE 100 * base_us / nullif(base_total_us, 0) END AS share_pct,
       base_device, candidate_device, base_bound, candidate_bound, base_averages, candidate_averages,
       shapes, shift_pct, tested_pct AS own_change_pct, base_captures, candidate_captures,
       CASE verdict WHEN 'too_noisy' THEN captures_needed END AS captures_needed
FROM pairs p
JOIN judged t ON t.item = p.pair
ORDER BY abs(change_us) DESC, timeline, layer, shapes
