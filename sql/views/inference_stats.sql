-- Each inference against the median of its own capture and input shapes.
--
-- run_id       The capture or merged run.
-- member_id    The capture that ran the inference.
-- timeline     The clock it was timed on.
-- inference    Its number within the capture.
-- duration_us  Its length.
-- change_pct   How much longer it is than the median steady inference. NULL if it is incomplete.
-- status       `incomplete`, `warmup`, `outlier` or `steady`. An outlier differs from the median by the
--              setting `outlier_pct` and by 3.5 robust standard deviations; statistics keep it.
-- shapes       The model's inputs.
--
-- The robust standard deviation is 1.4826 times the median distance from the median, which the
-- outliers themselves cannot inflate.
--
-- @compute once
-- @key run_id, member_id, timeline, inference
WITH lengths AS (
    SELECT run_id, member_id, timeline, inference, shapes, is_complete, is_warmup, duration_ns / 1e3 AS duration_us,
           CASE WHEN is_complete AND NOT is_warmup THEN duration_ns / 1e3 END AS steady_us
    FROM run_inferences
),
with_median AS (
    SELECT *, median(steady_us) OVER (PARTITION BY run_id, member_id, timeline, shapes) AS median_us
    FROM lengths
),
with_spread AS (
    SELECT *, 1.4826 * median(abs(steady_us - median_us)) OVER (PARTITION BY run_id, member_id, timeline, shapes) AS spread_us
    FROM with_median
)
SELECT run_id, member_id, timeline, inference, duration_us,
       CASE WHEN is_complete THEN 100 * (duration_us / nullif(median_us, 0) - 1) END AS change_pct,
       CASE
           WHEN NOT is_complete THEN 'incomplete'
           WHEN is_warmup THEN 'warmup'
           WHEN abs(duration_us - median_us) > greatest(3.5 * spread_us, median_us * setting('outlier_pct') / 100)
               THEN 'outlier'
           ELSE 'steady'
       END AS status,
       shapes
FROM with_spread
