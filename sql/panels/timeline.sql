-- @title Timeline
-- @empty Nothing in this run has a start time. A timeline needs ai_analyzer_profiling, or ONNX Runtime's enable_profiling.
-- @elsewhere These files of TOOL have no start times. `vaisql report layers` has what they hold.
-- @footnote Scroll to zoom, drag to pan, double-click to fit. Nothing ties the host's clock to the NPU's: each starts at its own inference, and they pair by order, from the newest if the NPU's first ones are lost.
WITH
-- @include parts/inference_shifts
SELECT process, track, kind, name, detail,
       start_us - min(CASE kind WHEN 'inference' THEN start_us END) OVER (PARTITION BY timeline) AS start_us, duration_us
FROM trace_slices
JOIN shifts ON shifted_run = member_id AND shifted_timeline = timeline
WHERE run_id = $run AND member_id = $member AND inference + shift = $inference::INT
ORDER BY kind = 'event', process, kind, track, start_us, duration_us DESC
