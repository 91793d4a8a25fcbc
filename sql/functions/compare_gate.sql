-- `compare_gate('base', 'candidate')` gives the outcome of each kind of CI gate.
--
-- gate               `layers` and `ops` judge the whole inference, each layer or operator type, and
--                    what moved off the NPU. `total` judges the whole inference only.
-- outcome            `fail`, `undecided` or `pass`.
-- reason             Why.
-- inferences_needed  The steady inferences that each run needs for this gate to catch a lone regression.
-- captures_needed    If noise is all that keeps it undecided, the captures a side that would settle it.
-- unseen_pct         If it passes, the largest slowdown of the whole inference that it could have missed.
WITH
-- @include parts/sides
,
-- @include parts/timeline_kinds
, -- Signs that a capture lacks a whole NPU subgraph, which looks like a gain.
presence AS (
    SELECT is_candidate, concat('the timeline ', timeline) AS part, true AS is_there
    FROM kinds
    JOIN compare_series($base, $candidate) ON timeline = kind_of
    WHERE is_npu_part AND inferences > 0
    UNION ALL
    SELECT r.is_candidate, 'a PDI of its id map', false
    FROM runs_compared r
    JOIN run_members m ON m.run_id = r.run_id
    JOIN ingest_notes n ON n.run_id = m.member_id
    WHERE n.code = 'pdi_unrecorded'
),
lost AS (
    SELECT min(part) AS part
    FROM (SELECT part FROM presence GROUP BY part HAVING bool_and(is_candidate <> is_there))
),
series AS (
    SELECT min(timeline) FILTER (WHERE spans_inference AND NOT is_candidate AND sides = 1) AS lost_session,
           min(own_shapes) FILTER (WHERE NOT is_candidate AND is_apart) AS base_shapes,
           min(own_shapes) FILTER (WHERE is_candidate AND is_apart) AS candidate_shapes,
           count(DISTINCT concat(timeline, own_shapes)) FILTER (WHERE is_unmatched) AS unmatched
    FROM (
        SELECT *, bool_and(is_unmatched) OVER own AS is_apart, max(is_candidate::INT) OVER own - min(is_candidate::INT) OVER own + 1 AS sides
        FROM kinds
        JOIN compare_series($base, $candidate) ON timeline = kind_of
        WINDOW own AS (PARTITION BY timeline)
    )
),
-- How much of its timeline's time each shape holds.
weights AS (
    SELECT timeline, coalesce(shapes, '') AS kind, sum(share_pct) / 100 AS weight
    FROM compare_series($base, $candidate)
    WHERE NOT is_candidate
    GROUP BY 1, 2
),
whole AS (
    SELECT count(*) AS timelines, bool_or(k.spans_inference) IS TRUE AS is_on_host,
           first_value(concat_ws(' ', 'the inference is', percent(change_pct), 'slower', 'for ' || shapes) ORDER BY change_pct DESC)
               FILTER (WHERE verdict = 'slower') AS slower,
           first_value(concat('the inference looks ', percent(change_pct), ' slower', ' for ' || shapes) ORDER BY change_pct DESC)
               FILTER (WHERE verdict = 'too_noisy' AND looks_slower) AS noisy,
           max(change_pct) FILTER (WHERE verdict = 'too_noisy' AND looks_slower) AS noisy_pct,
           min(captures_needed) FILTER (WHERE looks_slower) AS captures_needed,
           max(change_high_pct) AS unseen_pct,
           -- A rare shape that cannot be judged holds the gate up only if it looks slower.
           bool_or(verdict = 'too_few_samples' AND (looks_slower OR coalesce(w.weight, 1) * 100 > setting('undecided_pct'))) IS TRUE AS has_too_few,
           min(least(base_samples, candidate_samples)) AS samples,
           max(base_averages + candidate_averages) > 0 AS has_averages,
           bool_or(least(base_averages, candidate_averages) = 0 AND base_averages + candidate_averages > 0) AS is_mixed
    FROM compare_total($base, $candidate) t
    JOIN kinds k ON k.kind_of = t.timeline
    LEFT JOIN weights w ON w.timeline = t.timeline AND w.kind = coalesce(t.shapes, '')
),
damaged AS (
    SELECT first_value(damage ORDER BY code <> 'run_failed', run_id, code) AS damage FROM compare_damage($base, $candidate)
),
apart AS (
    SELECT *
    FROM (SELECT bool_or(is_apart) AS is_apart FROM compare_tools($base, $candidate))
    CROSS JOIN (SELECT min(concat(own_timeline, ' of ', run_id)) AS left_over FROM compare_timelines($base, $candidate) WHERE is_left_over)
),
moves AS (
    SELECT count(*) AS moves, min(coalesce(op_type, name)) AS moved
    FROM compare_moves($base, $candidate)
    WHERE from_device = 'NPU'
),
judged_items AS (
    SELECT 'layers' AS gate, 'layer' AS noun, timeline, shapes, layer AS name, base_device AS device, verdict, share_pct, change_us, captures_needed
    FROM compare($base, $candidate)
    UNION ALL
    SELECT 'ops', 'operator type', timeline, shapes, op_type, device, verdict, share_pct, change_us, captures_needed FROM compare_ops($base, $candidate)
    UNION ALL
    SELECT gate, 'layer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM (VALUES ('layers'), ('ops'), ('total')) AS gates(gate)
),
items AS (
    SELECT i.* EXCLUDE (share_pct), i.share_pct * coalesce(w.weight, 1) AS share_pct, k.spans_inference
    FROM judged_items i
    LEFT JOIN kinds k ON k.kind_of = i.timeline
    LEFT JOIN weights w ON w.timeline = i.timeline AND w.kind = coalesce(i.shapes, '')
),
with_shares AS (
    SELECT *,
           sum(CASE WHEN verdict NOT IN ('added', 'removed') THEN 1 END) OVER (PARTITION BY gate, timeline, shapes) AS tests,
           sum(CASE verdict WHEN 'too_few_samples' THEN share_pct END) OVER (PARTITION BY gate, timeline) AS undecided_pct,
           -- A profile that was simply not taken has lost no work.
           sum(CASE WHEN verdict = 'removed' AND NOT spans_inference THEN share_pct END) OVER (PARTITION BY gate, timeline) AS removed_pct,
           -- An NPU call that is gone from a profile that both have, with nothing new in its place.
           CASE WHEN spans_inference AND NOT bool_or(verdict = 'added') OVER (PARTITION BY gate, timeline)
                     AND bool_or(verdict <> 'removed') OVER (PARTITION BY gate, timeline)
               THEN sum(CASE WHEN verdict = 'removed' AND device = 'NPU' THEN share_pct END) OVER (PARTITION BY gate, timeline)
           END AS vanished_pct
    FROM items
),
gates AS (
    SELECT gate, max(noun) AS noun,
           count(DISTINCT concat_ws(' ', timeline, device, name)) FILTER (WHERE verdict = 'slower') AS slower,
           first_value(name ORDER BY change_us DESC, name) FILTER (WHERE verdict = 'slower') AS slowest,
           first_value(coalesce(name, 'one ' || noun) ORDER BY change_us DESC, name) FILTER (WHERE verdict = 'too_noisy' AND change_us > 0) AS noisy,
           min(captures_needed) FILTER (WHERE change_us > 0) AS captures_needed,
           greatest(max(tests), 1) AS tests,
           max(undecided_pct) AS undecided_pct, max(removed_pct) AS removed_pct, max(vanished_pct) AS vanished_pct
    FROM with_shares
    GROUP BY gate
),
-- With n samples a side and no overlap between them, this is the smallest p-value there can be.
sizes AS (
    SELECT value AS n, erfc((value * value / 2e0 - 0.5) / sqrt(value * value / 6e0 * (2 * value + 1))) AS least_p_value
    FROM range(1, 200)
),
needs AS (
    SELECT g.gate, min(s.n) AS needed
    FROM gates g CROSS JOIN sizes s
    WHERE s.least_p_value * g.tests < setting('alpha')
    GROUP BY g.gate
),
judged AS (
    SELECT g.gate, n.needed, f.damage, w.unseen_pct, x.unmatched, coalesce(w.captures_needed, g.captures_needed) AS captures_needed,
           nullif(concat_ws('; ',
               w.slower,
               CASE WHEN g.slower = 1 THEN concat(coalesce(g.slowest, 'one ' || g.noun), ' is slower')
                    WHEN g.slower > 1 THEN concat(amount(g.slower, g.noun), ' are slower', ', most of all ' || g.slowest) END,
               CASE WHEN m.moves > 0 AND a.is_apart IS NOT TRUE AND g.gate <> 'total' THEN concat('work moved off the NPU', ': ' || m.moved) END
           ), '') AS failure,
           CASE
               WHEN a.is_apart THEN 'the runs share no timeline, since different tools timed them; to judge them, profile both through ONNX Runtime'
               WHEN coalesce(x.base_shapes, x.candidate_shapes) IS NOT NULL THEN concat(
                   'the runs share no input shape: the base has ', coalesce(x.base_shapes, 'others'), ' and the candidate ', coalesce(x.candidate_shapes, 'others'),
                   '; give both the same inputs, or use --ignore-shapes')
               WHEN a.left_over IS NOT NULL THEN concat(
                   'the timeline ', a.left_over, ' has no counterpart; if the tool appended to an old file, delete that and capture again')
               WHEN w.is_mixed THEN 'one run has samples and the other only averages, and no test compares those'
               WHEN w.has_averages AND (w.has_too_few OR g.undecided_pct > setting('undecided_pct')) THEN concat(
                   'too few samples; these sources give one average per capture, so capture each side 3 times or more and merge the captures')
               WHEN w.timelines = 0 THEN concat(
                   'the runs share no timeline that has a steady inference; each needs ', n.needed + 1, ' inferences, warm-up included')
               WHEN w.has_too_few OR g.undecided_pct > setting('undecided_pct') THEN concat(
                   'too few samples; each run needs ', n.needed, ' steady inferences (', n.needed + 1, ' with the warm-up) or 3 captures, and the shorter has ',
                   w.samples, CASE WHEN w.samples >= n.needed THEN ', but some layers ran in fewer' END)
               WHEN x.lost_session IS NOT NULL AND w.is_on_host THEN concat(
                   'the candidate has no session like ', x.lost_session, ' of the base; capture it again with every session profiled')
               WHEN l.part IS NOT NULL AND NOT w.is_on_host THEN concat(
                   'the candidate has no times for ', l.part, ', and no host timeline shows where its work went; ',
                   'capture it again, or add an ONNX Runtime profile to both runs')
               WHEN g.vanished_pct > setting('undecided_pct') THEN concat(
                   'NPU calls that held ', percent(g.vanished_pct), ' of the time are gone, and no node took their place; ',
                   'use --gate total if the model was meant to shrink')
               WHEN g.removed_pct > setting('undecided_pct') AND NOT w.is_on_host THEN concat(
                   g.noun, 's that held ', percent(g.removed_pct), ' of the time are gone, and no host timeline shows where their work went; ',
                   'add an ONNX Runtime profile, or use --gate total if the model was only fused differently')
           END AS doubt,
           CASE WHEN w.noisy_pct > setting('min_change_pct') THEN w.noisy
                WHEN w.noisy IS NOT NULL THEN 'the fastest inferences look slower'
                ELSE g.noisy || ' looks slower'
           END AS noise
    FROM gates g CROSS JOIN whole w CROSS JOIN moves m CROSS JOIN lost l CROSS JOIN damaged f CROSS JOIN series x CROSS JOIN apart a
    LEFT JOIN needs n ON n.gate = g.gate
),
outcomes AS (
    SELECT *,
           CASE WHEN damage IS NOT NULL THEN 'undecided' WHEN failure IS NOT NULL THEN 'fail'
                WHEN coalesce(doubt, noise) IS NOT NULL THEN 'undecided' ELSE 'pass' END AS outcome
    FROM judged
)
SELECT gate, outcome,
       coalesce(
           damage, failure, doubt,
           noise || concat(', which noise between processes could explain; about ', captures_needed, ' captures a side would settle it, and `vaisql bench` gathers them'),
           concat(CASE gate WHEN 'total' THEN 'the inference is not slower' ELSE 'nothing is slower' END,
                  CASE WHEN unseen_pct > setting('min_change_pct') THEN concat(', though a slowdown of everything by up to ', percent(unseen_pct), ' could have been missed') END,
                  CASE WHEN unmatched > 0 THEN concat('; left out ', amount(unmatched, 'input shape'), ' that only one run has') END)
       ) AS reason,
       needed AS inferences_needed,
       CASE WHEN coalesce(damage, failure, doubt) IS NULL AND noise IS NOT NULL THEN captures_needed END AS captures_needed,
       CASE outcome WHEN 'pass' THEN unseen_pct END AS unseen_pct
FROM outcomes
ORDER BY gate
