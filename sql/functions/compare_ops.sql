-- `compare_ops('base', 'candidate')` judges operator types, which stay meaningful when a recompile
-- renames or fuses every layer. A sample is a type's summed self time in one inference.
--
-- timeline           The clock.
-- op_type            The operator type. Generated names of fused subgraphs lose their numbers.
-- device             What ran it in the base, or else in the candidate.
-- base_samples       The samples in the base.
-- candidate_samples  The samples in the candidate.
-- base_us            The base's median.
-- candidate_us       The candidate's median.
-- change_us          The time lost; negative if it was gained.
-- change_pct         The same as a share of the base.
-- change_low_pct     The low end of its 95% confidence interval. NULL with fewer than five samples a side.
-- change_high_pct    The high end.
-- p_value            The Mann-Whitney U test, corrected across types by Benjamini-Hochberg.
-- verdict            As in `compare`.
-- share_pct          Its part of the base's summed medians.
-- base_averages      From a source with no samples: the base's captures, each of which counts as one value.
-- candidate_averages  The same for the candidate.
WITH
-- @include parts/sides
, run_devices AS (
    SELECT r.is_candidate, l.run_id, l.timeline, l.layer, l.op_family, l.device,
           min(l.device) OVER own = max(l.device) OVER own AS has_one_device
    FROM runs_compared r
    JOIN run_layers l ON l.run_id = r.run_id
    WINDOW own AS (PARTITION BY r.is_candidate, l.timeline)
),
-- Where each run used one device, a type is the same type on the other's.
keyed AS (
    SELECT *, concat_ws(' ', timeline, CASE WHEN NOT bool_and(has_one_device) OVER (PARTITION BY timeline) THEN device END, op_family) AS item
    FROM run_devices
),
per_inference AS (
    SELECT l.is_candidate, s.timeline, l.op_family, l.item, min(l.device) AS device,
           s.inference IS NOT NULL AS is_sample, sum(s.self_ns) AS ns
    FROM keyed l
    JOIN layer_observations s ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
    GROUP BY l.is_candidate, s.member_id, s.timeline, s.inference, l.op_family, l.item
),
samples AS (
    SELECT 'types' AS family, item, is_candidate, is_sample, ns FROM per_inference
),
-- @include parts/rank_test
, totalled AS (
    SELECT k.timeline, k.op_family, k.device, t.*, sum(t.base_us) OVER (PARTITION BY k.timeline) AS base_total_us
    FROM (
        SELECT item, timeline, op_family, coalesce(min(device) FILTER (WHERE NOT is_candidate), min(device)) AS device
        FROM per_inference
        GROUP BY item, timeline, op_family
    ) k
    JOIN tested t ON t.item = k.item
)
SELECT timeline, op_family AS op_type, device, base_samples, candidate_samples, base_us, candidate_us,
       coalesce(candidate_us, 0) - coalesce(base_us, 0) AS change_us,
       change_pct, change_low_pct, change_high_pct, p_value,
-- @include parts/verdict
       AS verdict,
       100 * base_us / nullif(base_total_us, 0) AS share_pct, base_averages, candidate_averages
FROM totalled
ORDER BY abs(change_us) DESC, timeline, op_type
