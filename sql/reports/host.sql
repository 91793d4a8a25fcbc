-- Where host time goes: setup, CPU nodes, NPU calls, and the runtime's own phases.
--
-- run_id     The run.
-- source     A host timeline, or a kind of host timer file.
-- stage      `setup` happens once; `inference` happens every time.
-- part       What took the time.
-- calls      How often it happened.
-- mean_us    The time of one call.
-- total_us   The time of all calls.
-- share_pct  Its part of the time of its source and stage.
--
-- @title Host time
-- @bar share_pct
-- @spare calls, mean_us
-- @footnote Shares add up within one source and stage. An NPU call includes copying and waiting.
-- @empty The run has no host times. Set ONNX Runtime's enable_profiling, or give trtexec --exportTimes, and ingest what that writes.
SELECT *
FROM host_stats
WHERE run_id = $run
ORDER BY source, stage, total_us DESC, part
