-- `compare_blocks('base', 'candidate')` judges the model's blocks at the depth in the setting `block_depth`.
-- A sample is the summed self time of a block's layers in one inference.
--
-- timeline           The clock.
-- block              The block, as in `block_stats`.
-- device             What ran most of it in the base, or else in the candidate.
-- base_samples       The samples in the base.
-- candidate_samples  The samples in the candidate.
-- base_us            The median of the base's captures' medians.
-- candidate_us       The same for the candidate.
-- change_us          The time lost; negative if it was gained.
-- change_pct         The same as a share of the base.
-- change_low_pct     The low end of its 95% confidence interval. NULL with too few samples.
-- change_high_pct    The high end.
-- p_value            The test of its own change, corrected across blocks by Benjamini-Hochberg.
-- verdict            As in `compare`.
-- share_pct          Its part of the base's summed medians.
-- base_averages      From a source with no samples: the base's captures, each of which counts as one value.
-- candidate_averages  The same for the candidate.
-- shapes             The model's inputs, where they vary.
-- shift_pct          The change that the blocks of its device share. NULL if it has no such peers.
-- own_change_pct     Its change beyond that shift, which is what the verdict is about.
-- captures_needed    If it is `too_noisy`, the captures a side to try next.
WITH members AS (
    SELECT t.run_id, t.own_timeline, p.*, w.block AS own_block, w.device, w.op_type, w.mean_us, w.share_pct,
           w.mean_us >= 0.25 * sum(w.mean_us) OVER (PARTITION BY p.pair, p.is_candidate)
               OR w.mean_us = max(w.mean_us) OVER (PARTITION BY p.pair, p.is_candidate) AS is_major
    FROM compare_pairs($base, $candidate) p
    JOIN compare_timelines($base, $candidate) t ON t.is_candidate = p.is_candidate AND t.timeline = p.timeline
    JOIN layer_work w ON w.run_id = t.run_id AND w.timeline = t.own_timeline AND w.layer = p.layer
),
-- Counterparts lie in one block, so that both runs are cut at the same places.
paired AS (
    SELECT *, block_around(min(major_block) OVER own, max(major_block) OVER own) AS block
    FROM (SELECT *, CASE WHEN is_major THEN coalesce(own_block || '/', CASE WHEN matched_by = 'group' THEN '/' END) END AS major_block FROM members)
    WINDOW own AS (PARTITION BY pair)
),
depths AS (
    SELECT timeline, coalesce(nullif(setting('block_depth')::BIGINT, 0), min(depth) FILTER (WHERE largest_pct <= 10), max(depth)) AS depth
    FROM (
        SELECT timeline, depth, max(CASE WHEN ends_with(name, '/(rest)') THEN 0 ELSE share_pct END) AS largest_pct
        FROM (
            SELECT timeline, value AS depth, block_at(block, value) AS name, sum(CASE WHEN is_candidate THEN 0 ELSE share_pct END) AS share_pct
            FROM range(1, 13)
            CROSS JOIN paired
            GROUP BY 1, 2, 3
        )
        GROUP BY timeline, depth
        HAVING depth = 1 OR bool_or(NOT ends_with(name, '/(rest)'))
    )
    GROUP BY timeline
),
keyed AS (
    SELECT p.* EXCLUDE (block), block_at(p.block, d.depth) AS block, concat(p.timeline, ' ', block_at(p.block, d.depth)) AS item
    FROM depths d
    JOIN paired p ON p.timeline = d.timeline
),
blocks AS (
    -- A block with no parts is no rest.
    SELECT item, device, is_rebuilt,
           CASE WHEN block = '/(rest)' OR starts_with(lag(item) OVER (ORDER BY item), scope) OR starts_with(lead(item) OVER (ORDER BY item), scope)
                THEN block ELSE replace(block, '/(rest)', '')
           END AS block
    FROM (
        SELECT item, replace(item, '(rest)', '') AS scope, min(block) AS block,
               first_value(device ORDER BY is_candidate, mean_us DESC, layer) AS device,
               bool_or(coalesce(matched_by = 'group', true)) AS is_rebuilt
        FROM keyed
        GROUP BY item
    )
),
observations AS (
    SELECT l.is_candidate, s.member_id, l.own_timeline, s.shapes AS own_shapes, l.item,
           min(b.device) AS device, bool_or(b.is_rebuilt) AS is_rebuilt, s.inference, sum(s.self_ns) AS ns, sum(s.cycles) AS cycles
    FROM blocks b
    JOIN keyed l ON l.item = b.item
    JOIN layer_observations s ON l.run_id = s.run_id AND l.own_timeline = s.timeline AND l.layer = s.layer
    GROUP BY l.is_candidate, s.member_id, l.own_timeline, s.shapes, s.inference, l.item
),
-- @include parts/change_test
, judged AS (
    SELECT *,
-- @include parts/verdict
           AS verdict
    FROM tested
)
SELECT timeline, block, device, base_samples, candidate_samples, base_us, candidate_us, change_us,
       change_pct, change_low_pct, change_high_pct, p_value, verdict,
       100 * base_us / nullif(base_total_us, 0) AS share_pct, base_averages, candidate_averages,
       shapes, shift_pct, tested_pct AS own_change_pct, CASE verdict WHEN 'too_noisy' THEN captures_needed END AS captures_needed
FROM blocks k
JOIN judged t ON t.item = k.item
ORDER BY abs(change_us) DESC, timeline, block, shapes
