-- `compare('base', 'candidate')` judges each layer of two runs. Selectors work too.
--
-- timeline           The clock.
-- layer              The layer, by its name in the base if it is there.
-- candidate_layer    Its name in the candidate.
-- op_type            Its operator type.
-- base_samples       The samples in the base.
-- candidate_samples  The samples in the candidate.
-- base_us            The base's median.
-- candidate_us       The candidate's median.
-- change_us          The time lost; negative if it was gained.
-- change_pct         The same as a share of the base.
-- change_low_pct     The low end of its 95% confidence interval. NULL with fewer than five samples a side.
-- change_high_pct    The high end.
-- p_value            The Mann-Whitney U test, corrected across layers by Benjamini-Hochberg.
-- raw_p_value        The same before that correction.
-- matched_by         `position`, `name`, `timer_id`, `node` or `order`.
-- verdict            `slower`, `faster`, `same`, `too_few_samples`, `added` or `removed`.
-- share_pct          Its part of the base's time in all layers.
-- base_device        What ran it in the base.
-- candidate_device   What ran it in the candidate.
-- base_bound         What it waited for in the base, where that was measured.
-- candidate_bound    What it waited for in the candidate.
-- base_averages      From a source with no samples: the base's captures, each of which counts as one value.
-- candidate_averages  The same for the candidate.
WITH
-- @include parts/sides
, members AS (
    SELECT r.run_id, p.*
    FROM compare_pairs($base, $candidate) p
    JOIN runs_compared r ON r.is_candidate = p.is_candidate
),
samples AS (
    SELECT 'layers' AS family, m.pair AS item, m.is_candidate, s.inference IS NOT NULL AS is_sample, s.self_ns AS ns
    FROM members m
    JOIN layer_observations s ON s.run_id = m.run_id AND s.timeline = m.timeline AND s.layer = m.layer
),
-- @include parts/rank_test
, described AS (
    SELECT m.*, s.op_type, s.device, s.share_pct, concat_ws(' on ', nullif(b.bound, 'unknown'), b.level) AS cause
    FROM members m
    JOIN layer_stats s ON s.run_id = m.run_id AND s.timeline = m.timeline AND s.layer = m.layer
    LEFT JOIN layer_boundness b ON b.run_id = m.run_id AND b.timeline = m.timeline AND b.layer = m.layer
),
pairs AS (
    SELECT pair, timeline, matched_by,
           max(layer) FILTER (WHERE NOT is_candidate) AS base_layer,
           max(layer) FILTER (WHERE is_candidate) AS candidate_layer,
           coalesce(max(op_type) FILTER (WHERE NOT is_candidate), max(op_type)) AS op_type,
           max(share_pct) FILTER (WHERE NOT is_candidate) AS share_pct,
           max(device) FILTER (WHERE NOT is_candidate) AS base_device,
           max(device) FILTER (WHERE is_candidate) AS candidate_device,
           max(nullif(cause, '')) FILTER (WHERE NOT is_candidate) AS base_bound,
           max(nullif(cause, '')) FILTER (WHERE is_candidate) AS candidate_bound
    FROM described
    GROUP BY pair, timeline, matched_by
),
totalled AS (
    SELECT p.*, t.*, sum(t.base_us) OVER (PARTITION BY p.timeline) AS base_total_us
    FROM pairs p
    JOIN tested t ON t.item = p.pair
)
SELECT timeline, coalesce(base_layer, candidate_layer) AS layer, candidate_layer, op_type,
       base_samples, candidate_samples, base_us, candidate_us,
       coalesce(candidate_us, 0) - coalesce(base_us, 0) AS change_us,
       change_pct, change_low_pct, change_high_pct, p_value, raw_p_value, matched_by,
-- @include parts/verdict
       AS verdict,
       share_pct, base_device, candidate_device, base_bound, candidate_bound, base_averages, candidate_averages
FROM totalled
ORDER BY abs(change_us) DESC, timeline, layer
