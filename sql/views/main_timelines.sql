-- The timeline that gives each run's latency: one that spans whole inferences, and otherwise the NPU's.
--
-- run_id           The capture or merged run.
-- timeline         That timeline.
-- inferences       Its steady inferences.
-- median_us        Their median length.
-- mean_us          Their mean length.
-- device           The device that a benchmark reported.
-- kind             What it times.
-- spans_inference  Whether its inferences are whole.
-- includes         What its latency includes, if that is particular to its source.
-- flow             How it was read.
-- latency_us       The median; or from a source that has none, its mean, or else the sum of its layers.
--
-- @compute once
-- @key run_id
SELECT s.run_id, s.timeline, s.inferences, s.median_us, s.mean_us, s.device, t.kind, t.spans_inference, t.includes, t.flow,
       coalesce(s.median_us, CASE WHEN t.includes IS NOT NULL THEN coalesce(s.mean_us, s.layer_sum_us) END) AS latency_us
FROM run_summary s
JOIN run_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
QUALIFY row_number() OVER (
    PARTITION BY s.run_id
    ORDER BY s.median_us IS NULL AND s.mean_us IS NULL, NOT t.spans_inference, t.kind <> 'npu', s.timeline
) = 1
