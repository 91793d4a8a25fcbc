-- The inferences that stand out, each with the layer that moved most in the same direction.
--
-- run_id           The run.
-- member_id        The capture that ran the inference.
-- timeline         The clock.
-- inference        Its number within the capture.
-- duration_us      Its length.
-- change_pct       How much longer it is than the median of its shapes.
-- layer            The layer that is furthest from its own median.
-- layer_change_us  How far.
--
-- @title Outliers
-- @rows 10
-- @empty No recorded inference stands out.
WITH layer_changes AS (
    SELECT member_id, timeline, inference, layer,
           (self_ns - median(self_ns::DOUBLE) OVER (PARTITION BY member_id, timeline, shapes, layer)) / 1e3 AS layer_change_us
    FROM layer_samples
    WHERE run_id = $run
)
SELECT i.run_id, i.member_id, i.timeline, i.inference, i.duration_us, i.change_pct, c.layer, c.layer_change_us
FROM inference_stats i
LEFT JOIN layer_changes c ON c.member_id = i.member_id AND c.timeline = i.timeline AND c.inference = i.inference
WHERE i.run_id = $run AND i.status = 'outlier'
QUALIFY row_number() OVER (
    PARTITION BY i.member_id, i.timeline, i.inference ORDER BY c.layer_change_us * i.change_pct DESC, c.layer
) = 1
ORDER BY abs(change_pct) DESC, timeline, member_id, inference
