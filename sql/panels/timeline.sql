-- @title Timeline
-- @empty Nothing in this run has a start time. A timeline needs Vitis AI's ai_analyzer_profiling, ONNX Runtime's enable_profiling, or an Intel NPU's task trace.
-- @footnote Scroll to zoom, drag to pan, double-click to fit. Nothing ties the host's clock to the NPU's: each starts at its own inference of this number.
SELECT process, track, kind, name, detail,
       start_us - min(CASE kind WHEN 'inference' THEN start_us END) OVER (PARTITION BY timeline) AS start_us, duration_us
FROM trace_slices
WHERE run_id = $run AND member_id = $member AND inference = $inference::INT
ORDER BY kind = 'event', process, kind, track, start_us, duration_us DESC
