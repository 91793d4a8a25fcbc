-- @title NPU time by operator
-- @empty No NPU layer was timed. Set the provider option ai_analyzer_profiling, and ingest the working directory.
-- @elsewhere This run, from TOOL, has no timeline of an NPU's own layers. Any that it timed are on the Performance page.
SELECT timeline, op_type, layers, mean_us, share_pct
FROM op_stats
WHERE run_id = $run AND timeline IN (SELECT timeline FROM run_timelines WHERE run_id = $run AND kind = 'npu')
ORDER BY timeline, mean_us DESC, op_type
