-- `compare_total('base', 'candidate')` judges the whole inference: on the host's timelines where both
-- runs have one, and otherwise on the NPU's. It has no rows if the runs share no timeline.
--
-- timeline           The clock.
-- base_samples       The samples in the base.
-- candidate_samples  The samples in the candidate.
-- base_us            The base's median.
-- candidate_us       The candidate's median.
-- change_us          The time lost; negative if it was gained.
-- change_pct         The same as a share of the base.
-- change_low_pct     The low end of its 95% confidence interval. NULL with fewer than five samples a side.
-- change_high_pct    The high end.
-- p_value            The Mann-Whitney U test.
-- verdict            `slower`, `faster`, `same` or `too_few_samples`.
WITH
-- @include parts/sides
, samples AS (
    SELECT i.timeline AS family, i.timeline AS item, r.is_candidate, i.duration_ns AS ns
    FROM runs_compared r
    JOIN steady_inferences i ON i.run_id = r.run_id
),
-- @include parts/rank_test
, shared AS (
    -- The whole is no share of anything, so any change that passes the test counts.
    SELECT *, 0 AS base_total_us
    FROM tested
    WHERE base_samples > 0 AND candidate_samples > 0
    QUALIFY item LIKE 'host%' OR NOT bool_or(item LIKE 'host%') OVER ()
)
SELECT item AS timeline, base_samples, candidate_samples, base_us, candidate_us, candidate_us - base_us AS change_us,
       change_pct, change_low_pct, change_high_pct, p_value,
-- @include parts/verdict
       AS verdict
FROM shared
ORDER BY timeline
