-- Whether latency moves during a capture, as it does when a device heats up: the last third of the
-- steady inferences of each input shape against the first.
--
-- run_id          The capture or merged run.
-- member_id       The capture.
-- timeline        The clock.
-- inferences      The steady inferences.
-- outliers        How many of them are outliers.
-- first_third_us  The median of the first third. NULL with fewer than six inferences.
-- last_third_us   The median of the last third.
-- drift_pct       How much slower the last third is.
-- shapes          The model's inputs.
-- level_changes   How often the latency jumped by more than the setting `outlier_pct`, and stayed there.
-- last_change     The steady inferences that ran before the last such jump.
WITH placed AS (
    SELECT run_id, member_id, timeline, shapes, duration_us, status,
           row_number() OVER in_order::BIGINT AS place,
           count(*) OVER (PARTITION BY run_id, member_id, timeline, shapes) AS inferences,
           level_change(ln(nullif(duration_us, 0)), setting('host_noise_pct'), setting('outlier_pct'), 1) OVER in_order AS level
    FROM inference_stats
    WHERE status IN ('steady', 'outlier')
    WINDOW in_order AS (PARTITION BY run_id, member_id, timeline, shapes ORDER BY inference)
),
thirds AS (
    SELECT run_id, member_id, timeline, shapes, inferences,
           count(*) FILTER (WHERE status = 'outlier') AS outliers,
           median(duration_us) FILTER (WHERE inferences >= 6 AND place <= inferences / 3) AS first_third_us,
           median(duration_us) FILTER (WHERE inferences >= 6 AND place > inferences - inferences / 3) AS last_third_us,
           count(*) FILTER (WHERE level['is_step']) AS level_changes,
           max(place - 1) FILTER (WHERE level['is_step']) AS last_change
    FROM placed
    GROUP BY run_id, member_id, timeline, shapes, inferences
)
SELECT run_id, member_id, timeline, inferences, outliers, first_third_us, last_third_us,
       100 * (last_third_us / nullif(first_third_us, 0) - 1) AS drift_pct, shapes, level_changes, last_change
FROM thirds
