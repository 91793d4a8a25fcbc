-- The statistics of a comparison, as common table expressions.
--
-- It takes `samples(family, item, is_candidate, is_sample, ns)` and gives `tested`, with one row per item.
-- A value that is no sample is a whole capture's average. Those are tested against each other like
-- samples, and never against samples.
--
-- base_samples, candidate_samples   How many samples each side has.
-- base_averages, candidate_averages How many averages.
-- base_us, candidate_us             The medians.
-- change_pct                        The candidate's median against the base's.
-- change_low_pct, change_high_pct   Its 95% confidence interval, from five samples a side.
-- raw_p_value                       A two-sided Mann-Whitney U test, by the normal approximation with
--                                   corrections for ties and continuity.
-- p_value                           The same after Benjamini-Hochberg across the items of a family.
-- has_moved                         The p-value is under `alpha`, and the change is over `min_change_pct`.
-- has_power                         Even alone, an item whose samples do not overlap would be significant.
-- tests                             The items of the family that have samples on both sides.
--
-- The interval is Price and Bonett's. The distance between two order statistics, about the square
-- root of n either side of the middle, gives a median's standard error with no assumption about the
-- distribution; the two errors then combine on the logarithm of the ratio.
ranked AS (
    SELECT family, item, is_candidate, is_sample, ns,
           rank() OVER (PARTITION BY family, item ORDER BY ns)::DOUBLE AS lowest_rank,
           count(*) OVER (PARTITION BY family, item, ns)::DOUBLE AS ties,
           row_number() OVER (PARTITION BY family, item, is_candidate ORDER BY ns)::DOUBLE AS place,
           count(*) OVER (PARTITION BY family, item, is_candidate)::DOUBLE AS n
    FROM samples
),
with_margin AS (
    SELECT *, greatest(round((n + 1) / 2 - sqrt(n)), 1) AS margin
    FROM ranked
),
sides AS (
    SELECT family, item, is_candidate, n, bool_and(is_sample) AS is_sample,
           median(ns::DOUBLE) AS median_ns,
           sum(lowest_rank + (ties - 1) / 2) AS rank_sum,
           -- A group of t ties adds t^3 - t, which is t^2 - 1 for each of its samples.
           sum(ties * ties - 1) AS tie_sum,
           (max(ns) FILTER (WHERE place = n + 1 - margin) - max(ns) FILTER (WHERE place = margin))
               * sqrt(n) / nullif(2 * (n + 1 - 2 * margin), 0) AS error_ns
    FROM with_margin
    GROUP BY family, item, is_candidate, n, margin
),
items AS (
    SELECT family, item,
           max(n) FILTER (WHERE NOT is_candidate) AS n1,
           max(n) FILTER (WHERE is_candidate) AS n2,
           max(n) FILTER (WHERE NOT is_candidate AND is_sample) AS samples1,
           max(n) FILTER (WHERE is_candidate AND is_sample) AS samples2,
           bool_and(is_sample) = bool_or(is_sample) AS is_testable,
           max(median_ns) FILTER (WHERE NOT is_candidate) AS base_ns,
           max(median_ns) FILTER (WHERE is_candidate) AS candidate_ns,
           max(rank_sum - n * (n + 1) / 2) FILTER (WHERE NOT is_candidate) AS u,
           sum(tie_sum) AS tie_sum,
           CASE WHEN min(n) >= 5 AND bool_and(is_sample) = bool_or(is_sample) AND min(median_ns) > 0
               THEN exp(1.959964 * sqrt(sum(power(error_ns / nullif(median_ns, 0), 2))))
           END AS spread
    FROM sides
    GROUP BY family, item
),
scored AS (
    SELECT *, candidate_ns / nullif(base_ns, 0) AS ratio,
           -- When every sample is equal the variance is 0, and nothing speaks for a change.
           CASE WHEN n1 + n2 IS NOT NULL AND is_testable AND (samples1 > 0 OR n1 + n2 > 2) THEN least(1, erfc(
               (abs(u - n1 * n2 / 2) - 0.5) / nullif(sqrt(greatest(n1 * n2 / 6 * (n1 + n2 + 1 - tie_sum / (n1 + n2) / (n1 + n2 - 1)), 0)), 0)
           )) END AS raw_p_value,
           erfc((n1 * n2 / 2 - 0.5) / sqrt(n1 * n2 / 6 * (n1 + n2 + 1))) AS least_p_value
    FROM items
),
placed AS (
    SELECT *, count(raw_p_value) OVER (PARTITION BY family) AS tests,
           count(raw_p_value) OVER (PARTITION BY family ORDER BY raw_p_value RANGE UNBOUNDED PRECEDING) AS p_rank
    FROM scored
),
corrected AS (
    SELECT *,
           CASE WHEN raw_p_value IS NOT NULL THEN
               min(raw_p_value * tests / nullif(p_rank, 0)) OVER (PARTITION BY family ORDER BY p_rank DESC RANGE UNBOUNDED PRECEDING)
           END AS p_value
    FROM placed
),
tested AS (
    SELECT family, item, coalesce(samples1, 0)::BIGINT AS base_samples, coalesce(samples2, 0)::BIGINT AS candidate_samples,
           coalesce(n1 - coalesce(samples1, 0), 0)::BIGINT AS base_averages, coalesce(n2 - coalesce(samples2, 0), 0)::BIGINT AS candidate_averages,
           base_ns / 1e3 AS base_us, candidate_ns / 1e3 AS candidate_us,
           100 * (ratio - 1) AS change_pct,
           100 * (ratio / spread - 1) AS change_low_pct,
           100 * (ratio * spread - 1) AS change_high_pct,
           raw_p_value, p_value, tests,
           p_value < setting('alpha') AND abs(candidate_ns - base_ns) * 100 > base_ns * setting('min_change_pct') AS has_moved,
           p_value IS NOT NULL AND least_p_value * tests < setting('alpha') AS has_power
    FROM corrected
)
