-- `compare_devices('base', 'candidate')` sets the model's blocks side by side, for runs whose layers different tools
-- timed. It judges nothing, and `compare_tools` says what each side's figures are.
--
-- block             The block, at the depth in the setting `block_depth`, or else the first at which none has over 40%.
-- base_cycles       Its layers' median cycles, where the base counts those.
-- base_us           Their time in an average inference.
-- base_pct          Its part of the time in all layers, which is the figure that carries over best.
-- candidate_cycles  The same for the candidate.
-- candidate_us      The same.
-- candidate_pct     The same.
WITH members AS (
    SELECT t.is_candidate, l.block, l.ordinal, s.median_cycles, s.mean_us, s.share_pct
    FROM compare_tools($base, $candidate) t
    JOIN layer_stats s ON s.run_id = t.run_id AND s.timeline = t.timeline
    JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
),
depths AS (
    SELECT coalesce(nullif(setting('block_depth')::BIGINT, 0), min(depth) FILTER (WHERE largest_pct <= 40), 1) AS depth
    FROM (
        SELECT depth, max(CASE WHEN ends_with(name, '/(rest)') THEN 0 ELSE share_pct END) AS largest_pct
        FROM (
            SELECT value AS depth, block_at(block, value) AS name, sum(share_pct) AS share_pct
            FROM range(1, 13)
            CROSS JOIN members
            GROUP BY 1, 2, is_candidate
        )
        GROUP BY depth
    )
),
blocks AS (
    SELECT block_at(block, depth) AS name, min(ordinal) FILTER (WHERE NOT is_candidate) AS ordinal,
           sum(median_cycles) FILTER (WHERE NOT is_candidate) AS base_cycles, sum(mean_us) FILTER (WHERE NOT is_candidate) AS base_us,
           sum(share_pct) FILTER (WHERE NOT is_candidate) AS base_pct,
           sum(median_cycles) FILTER (WHERE is_candidate) AS candidate_cycles, sum(mean_us) FILTER (WHERE is_candidate) AS candidate_us,
           sum(share_pct) FILTER (WHERE is_candidate) AS candidate_pct
    FROM depths
    CROSS JOIN members
    GROUP BY 1
)
SELECT CASE WHEN name = '/(rest)' OR starts_with(lag(name) OVER (ORDER BY name), replace(name, '(rest)', ''))
                 OR starts_with(lead(name) OVER (ORDER BY name), replace(name, '(rest)', ''))
            THEN name ELSE replace(name, '/(rest)', '')
       END AS block,
       base_cycles, base_us, base_pct, candidate_cycles, candidate_us, candidate_pct
FROM blocks
ORDER BY name = '/(rest)', ordinal, name
