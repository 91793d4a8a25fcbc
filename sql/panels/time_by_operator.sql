-- @title NPU time by operator
-- @empty No NPU layer was timed. Set the provider option ai_analyzer_profiling, and ingest the working directory.
-- @elsewhere These files of TOOL time no layer inside an NPU. Any that they time elsewhere are on the Performance page.
WITH
-- @include parts/npu_timelines
SELECT timeline, op_type, layers, mean_us, share_pct
FROM op_stats
JOIN npu_timelines ON npu_timeline = timeline
WHERE run_id = $run AND (is_all_npu OR device = 'NPU')
ORDER BY timeline, mean_us DESC, op_type
