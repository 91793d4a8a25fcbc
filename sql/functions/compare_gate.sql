-- `compare_gate('base', 'candidate')` gives the outcome of each kind of CI gate.
--
-- gate               `layers` and `ops` judge the whole inference, each layer or operator type, and
--                    what moved off the NPU. `total` judges the whole inference only.
-- outcome            `fail`, `undecided` or `pass`.
-- reason             Why.
-- inferences_needed  The steady inferences that each run needs for this gate to catch a lone regression.
WITH
-- @include parts/sides
, -- Signs that a capture lacks a whole NPU subgraph, which looks like a gain.
presence AS (
    SELECT r.is_candidate, concat('the timeline ', s.timeline) AS part, true AS is_there
    FROM runs_compared r
    JOIN run_summary s ON s.run_id = r.run_id
    WHERE s.timeline LIKE 'npu%' AND s.inferences > 0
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
whole AS (
    SELECT count(*) AS timelines, bool_or(timeline LIKE 'host%') IS TRUE AS is_on_host,
           max(change_pct) FILTER (WHERE verdict = 'slower') AS slower_pct,
           bool_or(verdict = 'slower') IS TRUE AS is_slower,
           bool_or(verdict = 'too_few_samples') IS TRUE AS has_too_few,
           min(least(base_samples, candidate_samples)) AS samples,
           max(base_averages + candidate_averages) > 0 AS has_averages,
           bool_or(least(base_averages, candidate_averages) = 0 AND base_averages + candidate_averages > 0) AS is_mixed
    FROM compare_total($base, $candidate)
),
failed AS (
    SELECT min(m.member_id) AS run_id
    FROM runs_compared r
    JOIN run_members m ON m.run_id = r.run_id
    JOIN reported_times t ON t.run_id = m.member_id
    WHERE t.error IS NOT NULL
),
moves AS (
    SELECT count(*) AS moves, min(coalesce(op_type, name)) AS moved
    FROM compare_moves($base, $candidate)
    WHERE from_device = 'NPU'
),
items AS (
    SELECT 'layers' AS gate, 'layer' AS noun, timeline, layer AS name, base_device AS device, verdict, share_pct, change_us
    FROM compare($base, $candidate)
    UNION ALL
    SELECT 'ops', 'operator type', timeline, op_type, device, verdict, share_pct, change_us FROM compare_ops($base, $candidate)
    UNION ALL
    SELECT gate, 'layer', NULL, NULL, NULL, NULL, NULL, NULL FROM (VALUES ('layers'), ('ops'), ('total')) AS gates(gate)
),
with_shares AS (
    SELECT *,
           sum(CASE verdict WHEN 'too_few_samples' THEN share_pct END) OVER (PARTITION BY gate, timeline) AS undecided_pct,
           -- A profile that was simply not taken has lost no work.
           sum(CASE WHEN verdict = 'removed' AND timeline NOT LIKE 'host%' THEN share_pct END) OVER (PARTITION BY gate, timeline) AS removed_pct,
           -- An NPU call that is gone from a profile that both have, with nothing new in its place.
           CASE WHEN timeline LIKE 'host%' AND NOT bool_or(verdict = 'added') OVER (PARTITION BY gate, timeline)
                     AND bool_or(verdict <> 'removed') OVER (PARTITION BY gate, timeline)
               THEN sum(CASE WHEN verdict = 'removed' AND device = 'NPU' THEN share_pct END) OVER (PARTITION BY gate, timeline)
           END AS vanished_pct
    FROM items
),
gates AS (
    SELECT gate, max(noun) AS noun,
           count(*) FILTER (WHERE verdict = 'slower') AS slower,
           first_value(name ORDER BY change_us DESC, name) FILTER (WHERE verdict = 'slower') AS slowest,
           greatest(count(*) FILTER (WHERE verdict NOT IN ('added', 'removed')), 1) AS tests,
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
    SELECT g.gate, n.needed,
           nullif(concat_ws('; ',
               CASE WHEN w.is_slower THEN concat_ws(' ', 'the inference is', percent(w.slower_pct), 'slower') END,
               CASE WHEN g.slower = 1 THEN concat(coalesce(g.slowest, 'one ' || g.noun), ' is slower')
                    WHEN g.slower > 1 THEN concat(amount(g.slower, g.noun), ' are slower', ', most of all ' || g.slowest) END,
               CASE WHEN m.moves > 0 AND g.gate <> 'total' THEN concat('work moved off the NPU', ': ' || m.moved) END
           ), '') AS failure,
           CASE
               WHEN f.run_id IS NOT NULL THEN concat('the benchmark failed in ', f.run_id, '; `vaisql report findings --run ', f.run_id, '` has its error')
               WHEN w.is_mixed THEN 'one run has samples and the other only averages, and no test compares those'
               WHEN w.has_averages AND (w.has_too_few OR g.undecided_pct > setting('undecided_pct')) THEN concat(
                   'too few samples; these sources give one average per capture, so capture each side ', n.needed, ' times and merge the captures')
               WHEN w.timelines = 0 THEN concat(
                   'the runs share no timeline that has a steady inference; each needs ', n.needed + 1, ' inferences, warm-up included')
               WHEN w.has_too_few OR g.undecided_pct > setting('undecided_pct') THEN concat(
                   'too few samples; each run needs ', n.needed, ' steady inferences (', n.needed + 1, ' with the warm-up), and the shorter has ',
                   w.samples, CASE WHEN w.samples >= n.needed THEN ', but some layers ran in fewer' END)
               WHEN l.part IS NOT NULL AND NOT w.is_on_host THEN concat(
                   'the candidate has no times for ', l.part, ', and no host timeline shows where its work went; ',
                   'capture it again, or add an ONNX Runtime profile to both runs')
               WHEN g.vanished_pct > setting('undecided_pct') THEN concat(
                   'NPU calls that held ', percent(g.vanished_pct), ' of the time are gone, and no node took their place; ',
                   'use --gate total if the model was meant to shrink')
               WHEN g.removed_pct > setting('undecided_pct') AND NOT w.is_on_host THEN concat(
                   g.noun, 's that held ', percent(g.removed_pct), ' of the time are gone, and no host timeline shows where their work went; ',
                   'add an ONNX Runtime profile, or use --gate total if the model was only fused differently')
           END AS doubt
    FROM gates g CROSS JOIN whole w CROSS JOIN moves m CROSS JOIN lost l CROSS JOIN failed f
    LEFT JOIN needs n ON n.gate = g.gate
)
SELECT gate,
       CASE WHEN failure IS NOT NULL THEN 'fail' WHEN doubt IS NOT NULL THEN 'undecided' ELSE 'pass' END AS outcome,
       coalesce(failure, doubt, CASE gate WHEN 'total' THEN 'the inference is not slower' ELSE 'nothing is slower' END) AS reason,
       needed AS inferences_needed
FROM judged
ORDER BY gate
