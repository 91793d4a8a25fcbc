-- The timeline that gives each run's latency: the host's if it has one, and otherwise the NPU's.
--
-- run_id      The capture or merged run.
-- timeline    That timeline.
-- inferences  Its steady inferences.
-- median_us   Their median length.
-- mean_us     Their mean length.
-- device      The device that a benchmark reported.
--
-- @compute once
SELECT run_id, timeline, inferences, median_us, mean_us, device
FROM run_summary
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY median_us IS NULL AND mean_us IS NULL, timeline) = 1
