-- @title Slowest layers
-- @empty No layer was timed in a complete inference. Set ai_analyzer_profiling, or ONNX Runtime's enable_profiling.
-- @elsewhere These files of TOOL time no layer. The notes from ingest say why, where that is known.
SELECT timeline, layer, op_type, device, mean_us, share_pct
FROM layer_stats
WHERE run_id = $run
QUALIFY row_number() OVER (PARTITION BY timeline ORDER BY mean_us DESC, ordinal) <= 8
ORDER BY timeline, mean_us DESC, layer
