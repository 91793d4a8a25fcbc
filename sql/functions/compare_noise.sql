-- `compare_noise('base', 'candidate')` says how far processes differ on the host, by up to twenty earlier
-- captures of the base's model and device. It needs eight.
--
-- timeline   The clock.
-- shapes     The model's inputs.
-- captures   The earlier captures that have them.
-- noise_pct  Their standard deviation.
--
-- It comes from the differences between neighbours, with the largest cut down to the second largest, so
-- that a true change among them adds little.
--
-- @reads earlier runs
WITH levels AS (
    SELECT i.timeline, i.shapes, r.ingested_at, ln(percentile_cont(i.duration_ns::DOUBLE, 0.1) + 500) AS level
    FROM steady_inferences i
    JOIN runs r ON r.run_id = i.run_id
    WHERE i.run_id NOT IN ($base, $candidate) AND i.cycles IS NULL
    GROUP BY i.timeline, i.shapes, r.run_id, r.ingested_at
),
differences AS (
    SELECT timeline, shapes, abs(level - lag(level) OVER (PARTITION BY timeline, shapes ORDER BY ingested_at)) AS difference
    FROM levels
),
capped AS (
    SELECT *, nth_value(difference, 2) OVER (
        PARTITION BY timeline, shapes ORDER BY difference DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS cap
    FROM differences
    WHERE difference IS NOT NULL
)
SELECT timeline, shapes, count(*) + 1 AS captures, 100 * sqrt(avg(power(least(difference, cap), 2)) / 2) AS noise_pct
FROM capped
GROUP BY timeline, shapes
HAVING count(*) >= 7
