-- `compare_devices('base', 'candidate')` sets the model's blocks side by side, for runs whose layers different tools
-- timed. It judges nothing, and `compare_tools` says what each side's figures are.
--
-- block             The block, at the depth in the setting `block_depth`, or else the first at which none has over 40%.
-- base_cycles       Its layers' median cycles, where the base counts those.
-- base_us           Their time in an average inference.
-- base_share_pct    Its part of the time in all layers, which is the figure that carries over best.
-- candidate_cycles  The same for the candidate.
-- candidate_us      The same.
-- candidate_share_pct  The same.
WITH members AS (
    SELECT t.is_candidate, l.block, l.ordinal, s.median_cycles, s.mean_us, s.share_pct
    FROM compare_tools($base, $candidate) t
    JOIN layer_stats s ON s.run_id = t.run_id AND s.timeline = t.timeline
    JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
),
own_depths AS (
    SELECT is_candidate, coalesce(nullif(setting('block_depth')::BIGINT, 0), min(depth) FILTER (WHERE largest_pct <= 40), 1) AS depth,
           bool_or(is_shared) AS is_shared
    FROM (
        SELECT is_candidate, depth, max(share_pct) AS largest_pct, bool_or(is_shared) AS is_shared
        FROM (
            SELECT is_candidate, depth, CASE WHEN name = '/(rest)' THEN 0 ELSE sum(share_pct) END AS share_pct,
                   count(*) OVER (PARTITION BY depth, name) = 2 AND name <> '/(rest)' AS is_shared
            FROM (SELECT *, value AS depth, block_at(block, value) AS name FROM range(1, 13) CROSS JOIN members)
            GROUP BY is_candidate, depth, name
        )
        GROUP BY is_candidate, depth
    )
    GROUP BY is_candidate
),
-- Two exports of a model can name their blocks differently. Then each has its own depth.
depths AS (
    SELECT is_candidate AS side, CASE WHEN is_shared THEN max(depth) OVER () ELSE depth END AS depth FROM own_depths
),
blocks AS (
    SELECT block_at(block, depth) AS name, min(ordinal) FILTER (WHERE NOT is_candidate) AS ordinal,
           sum(median_cycles) FILTER (WHERE NOT is_candidate) AS base_cycles, sum(mean_us) FILTER (WHERE NOT is_candidate) AS base_us,
           sum(share_pct) FILTER (WHERE NOT is_candidate) AS base_share_pct,
           sum(median_cycles) FILTER (WHERE is_candidate) AS candidate_cycles, sum(mean_us) FILTER (WHERE is_candidate) AS candidate_us,
           sum(share_pct) FILTER (WHERE is_candidate) AS candidate_share_pct
    FROM depths
    JOIN members ON is_candidate = side
    GROUP BY 1
)
SELECT CASE WHEN name = '/(rest)' OR starts_with(lag(name) OVER (ORDER BY name), replace(name, '(rest)', ''))
                 OR starts_with(lead(name) OVER (ORDER BY name), replace(name, '(rest)', ''))
            THEN name ELSE replace(name, '/(rest)', '')
       END AS block,
       base_cycles, base_us, base_share_pct, candidate_cycles, candidate_us, candidate_share_pct
FROM blocks
ORDER BY name = '/(rest)', ordinal, name
