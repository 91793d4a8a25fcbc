-- Every inference in order, after the drift and the outliers.
--
-- run_id       The run.
-- member_id    The capture that ran the inference.
-- timeline     The clock.
-- inference    Its number within the capture.
-- shapes       The model's inputs, where they vary.
-- status       `incomplete`, `warmup`, `outlier` or `steady`.
-- change_pct   How much longer it is than the median of its shapes.
-- duration_us  Its length.
--
-- @title Inferences
-- @rows 20
-- @bar duration_us
-- @sections drift, outliers, inferences
-- @empty Nothing in this run is timed per inference. `vaisql report summary` has any latency that was reported.
SELECT run_id, member_id, timeline, inference,
       CASE WHEN min(shapes) OVER (PARTITION BY timeline) <> max(shapes) OVER (PARTITION BY timeline) THEN shapes END AS shapes,
       status, change_pct, duration_us
FROM inference_stats
WHERE run_id = $run
ORDER BY timeline, member_id, inference
