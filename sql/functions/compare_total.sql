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
-- base_averages      From a source with no samples: the base's captures, each of which counts as one value.
-- candidate_averages  The same for the candidate.
WITH
-- @include parts/sides
, samples AS (
    -- DataFusion cannot sort a union by two columns that are the same one.
    SELECT 'whole ' || i.timeline AS family, i.timeline AS item, r.is_candidate, true AS is_sample, i.duration_ns AS ns
    FROM runs_compared r
    JOIN steady_inferences i ON i.run_id = r.run_id
    UNION ALL
    -- A tool's median, unless one capture has only a mean. VTune has neither, and its layers' sum stands in.
    SELECT 'whole ' || t.timeline, t.timeline, r.is_candidate, false,
           CASE WHEN t.basis = 'total' THEN t.layer_sum_ns
                WHEN bool_and(t.median_ns IS NOT NULL) OVER (PARTITION BY t.timeline) THEN t.median_ns
                ELSE coalesce(t.mean_ns, t.median_ns) END
    FROM runs_compared r
    JOIN run_members m ON m.run_id = r.run_id
    JOIN reported_times t ON t.run_id = m.member_id
    WHERE t.basis = 'total' OR coalesce(t.median_ns, t.mean_ns) IS NOT NULL
),
-- @include parts/rank_test
, shared AS (
    -- The whole is no share of anything, so any change that passes the test counts.
    SELECT *, 0 AS base_total_us
    FROM tested
    WHERE base_us IS NOT NULL AND candidate_us IS NOT NULL
    QUALIFY item LIKE 'host%' OR NOT bool_or(item LIKE 'host%') OVER ()
)
SELECT item AS timeline, base_samples, candidate_samples, base_us, candidate_us, candidate_us - base_us AS change_us,
       change_pct, change_low_pct, change_high_pct, p_value,
-- @include parts/verdict
       AS verdict, base_averages, candidate_averages
FROM shared
ORDER BY timeline
