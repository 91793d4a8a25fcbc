-- @title Timeline
-- @empty Nothing in this run is timed. Set the provider option ai_analyzer_profiling for the NPU, and ONNX Runtime's enable_profiling for the host.
-- @footnote Scroll to zoom, drag to pan, double-click to fit. Nothing ties the host's clock to the NPU's: each starts at its own inference of this number.
SELECT process, track, kind, name, detail,
       start_us - min(CASE kind WHEN 'inference' THEN start_us END) OVER (PARTITION BY timeline) AS start_us, duration_us
FROM trace_slices
WHERE run_id = $run AND member_id = $member AND inference = $inference::INT
ORDER BY kind = 'event', process, kind, track, start_us, duration_us DESC
