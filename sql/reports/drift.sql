-- Whether latency moved from the first third of the inferences to the last.
--
-- run_id          The run.
-- member_id       The capture.
-- timeline        The clock.
-- shapes          The model's inputs, where they vary.
-- inferences      The steady inferences.
-- outliers        How many of them are outliers.
-- first_third_us  The median of the first third. NULL with fewer than six inferences.
-- last_third_us   The median of the last third.
-- drift_pct       How much slower the last third is.
--
-- @title Drift
-- @rows 20
-- @empty The run has no complete inference, or only a tool's averages. `vaisql report notes` says what was lost, if anything.
SELECT run_id, member_id, timeline, CASE WHEN count(*) OVER (PARTITION BY member_id, timeline) > 1 THEN shapes END AS shapes,
       inferences, outliers, first_third_us, last_third_us, drift_pct
FROM latency_drift
WHERE run_id = $run
ORDER BY timeline, member_id, inferences DESC, 4
