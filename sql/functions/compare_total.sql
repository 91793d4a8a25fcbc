-- `compare_total('base', 'candidate')` judges the whole inference, once for each input shape that both runs
-- have: on the host's timelines where both have one, and otherwise on the NPU's. It has no rows if they share none.
--
-- timeline           The clock.
-- base_samples       The samples in the base.
-- candidate_samples  The samples in the candidate.
-- base_us            The median of the base's captures' medians.
-- candidate_us       The same for the candidate.
-- change_us          The time lost; negative if it was gained.
-- change_pct         The same as a share of the base.
-- change_low_pct     The low end of its 95% confidence interval, which includes the noise between processes.
--                    NULL with too few samples.
-- change_high_pct    The high end. For `same`, this is the largest slowdown that could have been missed.
-- p_value            The test between processes.
-- verdict            `slower`, `faster`, `same`, `too_noisy` or `too_few_samples`.
-- base_averages      From a source with no samples: the base's captures, each of which counts as one value.
-- candidate_averages  The same for the candidate.
-- shapes             The model's inputs, where they vary.
-- base_captures      The base's captures.
-- candidate_captures  The candidate's.
-- layers_pct         The part of the change that layers account for by themselves, as a share of the base.
-- looks_slower       True if the median or the fastest capture is slower by more than the threshold.
-- captures_needed    If it is `too_noisy`, the captures a side that would settle it.
-- explanation        Whether the change lies in some layers or in all.
WITH
-- @include parts/sides
,
-- @include parts/timeline_kinds
, observations AS (
    SELECT r.is_candidate, i.member_id, i.timeline AS own_timeline, i.shapes AS own_shapes, 'whole' AS item, NULL::TEXT AS device, false AS is_rebuilt,
           i.inference, i.duration_ns AS ns, i.cycles
    FROM runs_compared r
    JOIN steady_inferences i ON i.run_id = r.run_id
    UNION ALL
    -- A tool's median, unless one capture has only a mean. VTune has neither, nor has a TensorRT profile
    -- by itself, and their layers' sum stands in.
    SELECT r.is_candidate, m.member_id, t.timeline, NULL, 'whole', NULL, false, NULL,
           CASE WHEN t.basis = 'total' OR bool_or(coalesce(t.median_ns, t.mean_ns) IS NULL) OVER (PARTITION BY t.timeline) THEN t.layer_sum_ns
                WHEN bool_and(t.median_ns IS NOT NULL) OVER (PARTITION BY t.timeline) THEN t.median_ns
                ELSE coalesce(t.mean_ns, t.median_ns) END,
           NULL
    FROM runs_compared r
    JOIN run_members m ON m.run_id = r.run_id
    JOIN reported_times t ON t.run_id = m.member_id
    JOIN timelines k ON k.run_id = t.run_id AND k.timeline = t.timeline
    WHERE t.basis = 'total' OR coalesce(t.median_ns, t.mean_ns, CASE WHEN k.includes IS NOT NULL THEN t.layer_sum_ns END) IS NOT NULL
),
-- @include parts/change_test
, shared AS (
    SELECT *, count(*) OVER (PARTITION BY spans_inference) = 1 AND spans_inference AS holds_the_npu
    FROM kinds
    JOIN tested ON timeline = kind_of
    WHERE base_us IS NOT NULL AND candidate_us IS NOT NULL
    QUALIFY spans_inference OR NOT bool_or(spans_inference) OVER ()
),
-- An NPU's own layers say more than the host's call that holds them.
layers AS (
    SELECT w.timeline AS whole_timeline, w.shapes AS whole_shapes, l.layer, l.verdict, l.change_us, l.base_us * l.shift_pct / 100 AS shift_us,
           CASE WHEN l.verdict IN ('slower', 'faster') THEN signum(l.change_us) * least(abs(l.change_us), coalesce(abs(l.own_change_pct) * nullif(l.base_us, 0) / 100, 1e300)) END AS own_us
    FROM shared w
    CROSS JOIN compare($base, $candidate) l
    JOIN kinds k ON k.kind_of = l.timeline
    WHERE (l.timeline = w.timeline AND coalesce(l.shapes, '') = coalesce(w.shapes, '')) OR (w.holds_the_npu AND k.is_npu_part AND l.matched_by IS NOT NULL)
    QUALIFY NOT (k.spans_inference AND l.matched_by IS NOT NULL AND coalesce(l.base_device, 'CPU') <> 'CPU' AND coalesce(l.op_type, '') NOT LIKE 'Memcpy%' AND bool_or(k.is_npu_part) OVER ())
),
causes AS (
    SELECT whole_timeline, whole_shapes, count(own_us) AS standing_out, coalesce(sum(own_us), 0) AS own_us, sum(change_us) AS all_layers_us,
           coalesce(sum(shift_us), 0) AS shift_us,
           first_value(layer ORDER BY abs(own_us) DESC NULLS LAST, layer) AS top_layer,
           coalesce(sum(change_us) FILTER (WHERE verdict = 'added'), 0) AS added_us,
           coalesce(sum(-change_us) FILTER (WHERE verdict = 'removed'), 0) AS removed_us,
           count(*) FILTER (WHERE verdict NOT IN ('added', 'removed')) AS matched,
           bool_or(verdict = 'too_few_samples') AS has_too_few
    FROM layers
    GROUP BY whole_timeline, whole_shapes
),
-- Layers that replace others were timed in different processes, so their difference counts only if it is twofold.
explained AS (
    SELECT *, 100 * (own_us + CASE WHEN 2 * least(added_us, removed_us) <= greatest(added_us, removed_us) THEN added_us - removed_us ELSE 0 END)
                  / nullif(base_us, 0) AS layers_pct,
           100 * own_us / nullif(base_us, 0) AS own_pct,
           abs(change_us) * 100 > base_us * setting('min_change_pct') AS has_moved,
           -- An interruption hits one layer of many inferences. It can nudge their median, and moves neither of these.
           matched >= 2 AND NOT counts_cycles AND abs(change_pct) < 2 * setting('min_change_pct')
               AND greatest(abs(tested_pct), abs(all_layers_us) * 100 / nullif(base_us, 0)) < setting('min_change_pct') / 2 AS is_nudged,
           CASE WHEN change_us > 0 THEN 'slower' ELSE 'faster' END AS direction
    FROM shared w
    LEFT JOIN causes c ON c.whole_timeline = w.timeline AND coalesce(c.whole_shapes, '') = coalesce(w.shapes, '')
),
judged AS (
    SELECT *,
           CASE
               WHEN has_moved AND p_value < setting('alpha') THEN direction
               WHEN NOT has_power THEN 'too_few_samples'
               WHEN has_moved AND layers_pct * signum(change_us) > setting('min_change_pct') THEN direction
               WHEN (has_moved AND is_nudged IS NOT TRUE) OR (least(between_best_pct, change_high_pct) > setting('min_change_pct') AND p_value >= setting('alpha')) THEN 'too_noisy'
               ELSE 'same'
           END AS verdict
    FROM explained
)
SELECT timeline, base_samples, candidate_samples, base_us, candidate_us, change_us,
       change_pct, change_low_pct, change_high_pct, p_value, verdict, base_averages, candidate_averages,
       shapes, base_captures, candidate_captures, layers_pct,
       coalesce(greatest(change_pct, between_best_pct) > setting('min_change_pct'), false) AS looks_slower,
       CASE verdict WHEN 'too_noisy' THEN captures_needed END AS captures_needed,
       CASE
           WHEN standing_out > 0 OR abs(layers_pct) >= 1 THEN concat(
               concat_ws(', and ',
                   CASE WHEN standing_out = 1 THEN top_layer WHEN standing_out > 1 THEN concat(amount(standing_out, 'layer'), ' that stand out') END
                       || concat(' made it ', percent(abs(own_pct)), CASE WHEN own_pct >= 0 THEN ' slower' ELSE ' faster' END),
                   CASE WHEN abs(layers_pct - own_pct) > 0.05 THEN concat(
                       'layers that came or went made it ', percent(abs(layers_pct - own_pct)), CASE WHEN layers_pct > own_pct THEN ' slower' ELSE ' faster' END) END),
               CASE WHEN abs(change_pct - layers_pct) > setting('min_change_pct') THEN concat(
                   '; the other ', percent(abs(change_pct - layers_pct)), CASE WHEN change_pct > layers_pct THEN ' lost' ELSE ' gained' END, ' is spread over everything') END)
           WHEN has_moved AND (added_us - removed_us) / change_us >= 0.5 THEN 'most of the change lies in layers that were replaced'
           WHEN has_too_few OR coalesce(matched, 0) < 2 THEN NULL
           WHEN NOT has_moved THEN 'no layer stands out'
           WHEN verdict = 'same' THEN 'neither the fastest inferences nor the layers moved, so interruptions moved the median'
           WHEN verdict = 'too_noisy' AND tested_pct / nullif(change_pct, 0) < 0.5 THEN concat(
               'the median is ', percent(abs(change_pct)), ' ', direction, ' and the fastest inferences much less so, as when the machine is busy',
               CASE WHEN change_us < 0 THEN ' for the base' END, '; no layer stands out')
           WHEN all_layers_us / change_us < 0.5 THEN 'most of the change lies outside the layers; no layer stands out'
           WHEN shift_us / all_layers_us < 0.33 THEN 'the layers moved unevenly; no layer stands out from the noise'
           ELSE concat('everything is ', percent(abs(change_pct)), ' ', direction,
                       CASE WHEN verdict = 'too_noisy' AND NOT counts_cycles THEN CASE WHEN change_us > 0 THEN ', as when the machine is busy' ELSE ', as when the machine is busy for the base' END END,
                       '; no layer stands out')
       END AS explanation
FROM judged
ORDER BY timeline, base_us, shapes
