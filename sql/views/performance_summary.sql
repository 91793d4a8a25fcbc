-- How much of the model's time each cause binds. It is `model_performance_summary.csv`.
--
-- run_id     The capture or merged run.
-- timeline   The clock.
-- cause      `bound` and `level` in words.
-- bound      What the layers wait for, as in `layer_boundness`.
-- level      At which memory level.
-- layers     How many layers have this cause. The four rows for input and weights are always there:
--            0 if no layer has the cause, and NULL if a missing capture leaves that open.
-- mean_us    Their time in an average inference.
-- share_pct  Their part of the time in all layers.
-- ordinal    The row's place: those four first, then the others by time.
WITH headline(place, bound, level) AS (
    VALUES (0, 'ifm', 'L2-L1'), (1, 'ifm', 'L3-L2'), (2, 'weights', 'L2-L1'), (3, 'weights', 'L3-L2')
),
causes AS (
    SELECT run_id, timeline, bound, level, count(*) AS layers, sum(mean_us) AS mean_us, sum(share_pct) AS share_pct
    FROM measured_boundness
    GROUP BY run_id, timeline, bound, level
),
-- Each cause is paired with every headline row, so that one pass gives both kinds of row.
paired AS (
    SELECT c.run_id, c.timeline, h.place,
           coalesce(h.bound, c.bound) AS bound,
           CASE WHEN h.place IS NULL THEN c.level ELSE h.level END AS level,
           h.place IS NULL OR (c.bound = h.bound AND c.level = h.level) AS is_counted,
           c.bound IN ('unknown', 'data') OR (c.bound = h.bound AND c.level IS NULL) AS leaves_it_open,
           c.layers, c.mean_us, c.share_pct
    FROM causes c
    CROSS JOIN (SELECT * FROM headline UNION ALL SELECT NULL, NULL, NULL) h
    WHERE h.place IS NOT NULL OR c.bound NOT IN ('ifm', 'weights') OR c.level IS NULL
),
totals AS (
    SELECT run_id, timeline, place, bound, level,
           CASE WHEN bool_or(leaves_it_open) IS NOT TRUE THEN 0 END AS zero,
           sum(layers) FILTER (WHERE is_counted) AS layers,
           sum(mean_us) FILTER (WHERE is_counted) AS mean_us,
           sum(share_pct) FILTER (WHERE is_counted) AS share_pct
    FROM paired
    GROUP BY run_id, timeline, place, bound, level
)
SELECT run_id, timeline, concat_ws(' on ', bound, level) AS cause, bound, level,
       coalesce(layers, zero) AS layers, coalesce(mean_us, zero) AS mean_us, coalesce(share_pct, zero) AS share_pct,
       row_number() OVER (PARTITION BY run_id, timeline ORDER BY place, mean_us DESC, bound, level)::BIGINT - 1 AS ordinal
FROM totals
