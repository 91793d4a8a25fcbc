-- What `history` searches for steps: each run's level, for the whole inference and for each layer. The
-- members of a merged run count once each.
--
-- run_id         The capture or merged run.
-- timeline       The clock.
-- shapes         The model's inputs.
-- layer          The layer. NULL for the whole inference.
-- captures       The captures that have it.
-- samples        The inferences in which it ran. 0 from a source that gives no samples.
-- median_us      The median of the captures' medians.
-- level_us       The geometric mean of their tenth percentiles, or of their medians if they count cycles.
-- level_cycles   The same in NPU cycles.
--
-- @compute once
WITH observations AS (
    SELECT run_id, member_id, timeline, shapes, layer, inference, self_ns AS ns, cycles FROM layer_observations
    UNION ALL
    SELECT run_id, member_id, timeline, shapes, NULL, inference, duration_ns, cycles FROM steady_inferences
    UNION ALL
    SELECT m.run_id, m.member_id, t.timeline, NULL, NULL, NULL, coalesce(t.median_ns, t.mean_ns, t.layer_sum_ns), NULL
    FROM run_members m
    JOIN reported_times t ON t.run_id = m.member_id
    JOIN timelines k ON k.run_id = t.run_id AND k.timeline = t.timeline
    -- vaitrace has only means, and a TensorRT profile by itself only its layers.
    WHERE t.median_ns IS NOT NULL OR (k.includes IS NOT NULL AND coalesce(t.mean_ns, t.layer_sum_ns) IS NOT NULL)
),
-- Cycles that no clock times are added over parallel units, and vary as a host's times do.
per_capture AS (
    SELECT o.run_id, o.timeline, shapes, layer, count(inference) AS samples,
           counted_percentile(ns / 1e3, 0.1) AS low_us, counted_percentile(ns / 1e3, 0.5) AS median_us,
           counted_percentile(CASE WHEN k.clock_mhz IS NOT NULL THEN cycles::DOUBLE END, 0.5) AS cycles
    FROM run_timelines k
    JOIN observations o ON o.run_id = k.run_id AND o.timeline = k.timeline
    GROUP BY o.run_id, member_id, o.timeline, shapes, layer
)
SELECT run_id, timeline, shapes, layer, count(*) AS captures, sum(samples) AS samples, median(median_us) AS median_us,
       exp(avg(ln(greatest(CASE WHEN cycles IS NULL THEN low_us ELSE median_us END, 1e-3)))) AS level_us,
       exp(avg(ln(nullif(cycles, 0)))) AS level_cycles
FROM per_capture
GROUP BY run_id, timeline, shapes, layer
