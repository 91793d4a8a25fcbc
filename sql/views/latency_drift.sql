-- Whether latency moves during a capture, as it does when a device heats up: the last third of the
-- steady inferences against the first.
--
-- run_id          The capture or merged run.
-- member_id       The capture.
-- timeline        The clock.
-- inferences      The steady inferences.
-- outliers        How many of them are outliers.
-- first_third_us  The median of the first third. NULL with fewer than six inferences.
-- last_third_us   The median of the last third.
-- drift_pct       How much slower the last third is.
WITH placed AS (
    SELECT run_id, member_id, timeline, duration_us, status,
           row_number() OVER (PARTITION BY run_id, member_id, timeline ORDER BY inference)::BIGINT AS place,
           count(*) OVER (PARTITION BY run_id, member_id, timeline) AS inferences
    FROM inference_stats
    WHERE status IN ('steady', 'outlier')
),
thirds AS (
    SELECT run_id, member_id, timeline, inferences,
           count(*) FILTER (WHERE status = 'outlier') AS outliers,
           median(duration_us) FILTER (WHERE inferences >= 6 AND place <= inferences / 3) AS first_third_us,
           median(duration_us) FILTER (WHERE inferences >= 6 AND place > inferences - inferences / 3) AS last_third_us
    FROM placed
    GROUP BY run_id, member_id, timeline, inferences
)
SELECT *, 100 * (last_third_us / nullif(first_third_us, 0) - 1) AS drift_pct
FROM thirds
