-- Each run's latency as a comparison shows it, with every process counted once.
--
-- run_id      The capture or merged run.
-- timeline    Its main timeline.
-- latency_us  The median of its captures' medians. From a source with no samples, what the tool reported.
-- captures    The captures that have a steady inference.
--
-- @compute once
-- @key run_id
WITH medians AS (
    SELECT run_id, timeline, median(duration_ns::DOUBLE) / 1e3 AS us
    FROM run_inferences
    WHERE is_complete AND NOT is_warmup
    GROUP BY run_id, timeline, member_id
)
SELECT t.run_id, t.timeline, coalesce(median(m.us), max(t.latency_us), max(t.mean_us)) AS latency_us, count(m.us) AS captures
FROM main_timelines t
LEFT JOIN medians m ON m.run_id = t.run_id AND m.timeline = t.timeline
GROUP BY t.run_id, t.timeline
