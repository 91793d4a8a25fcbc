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
WITH outliers AS (
    SELECT * FROM inference_stats WHERE run_id = $run AND status = 'outlier'
),
usual AS (
    SELECT member_id, timeline, coalesce(shapes, '') AS shapes, layer, counted_percentile(self_ns::DOUBLE, 0.5) AS median_ns
    FROM layer_samples
    WHERE run_id = $run
    GROUP BY 1, 2, 3, 4
),
layer_changes AS (
    SELECT s.*, (s.self_ns - u.median_ns) / 1e3 AS change_us
    FROM usual u
    JOIN (
        SELECT s.*, o.change_pct
        FROM outliers o
        JOIN layer_samples s ON s.run_id = o.run_id AND s.member_id = o.member_id AND s.timeline = o.timeline AND s.inference = o.inference
    ) s ON s.member_id = u.member_id AND s.timeline = u.timeline AND coalesce(s.shapes, '') = u.shapes AND s.layer = u.layer
),
culprits AS (
    SELECT member_id, timeline, inference, first_value(layer ORDER BY change_us * change_pct DESC, layer) AS layer,
           first_value(change_us ORDER BY change_us * change_pct DESC, layer) AS layer_change_us
    FROM layer_changes
    GROUP BY member_id, timeline, inference
)
SELECT i.run_id, i.member_id, i.timeline, i.inference, i.duration_us, i.change_pct, c.layer, c.layer_change_us
FROM outliers i
LEFT JOIN culprits c ON c.member_id = i.member_id AND c.timeline = i.timeline AND c.inference = i.inference
ORDER BY abs(change_pct) DESC, timeline, member_id, inference
