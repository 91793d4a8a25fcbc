-- Whether latency moved from the first third of the inferences to the last.
--
-- run_id          The run.
-- member_id       The capture.
-- timeline        The clock.
-- inferences      The steady inferences.
-- outliers        How many of them are outliers.
-- first_third_us  The median of the first third. NULL with fewer than six inferences.
-- last_third_us   The median of the last third.
-- drift_pct       How much slower the last third is.
--
-- @title Drift
-- @empty The run has no complete inference. OpenVINO and VTune record none; for other sources, `vaisql report notes` says why.
SELECT *
FROM latency_drift
WHERE run_id = $run
ORDER BY timeline, member_id
