-- Which counters the run has, and the setting that would capture each one it lacks.
--
-- run_id       The run.
-- timeline     The clock.
-- source       `core`, or a DDR channel.
-- counter      The counter.
-- tiles        The tiles on which it was measured.
-- layers       The layers for which it was.
-- covered_pct  The part of the layers' time that it watched.
-- to_capture   For a missing counter, the setting or the trace that gives it.
--
-- @title Counter coverage
-- @spare layers
-- @footnote aie_tile and interface_tile go under profiling_runtime_config.control_instrumentation in vitisai_config.json; an XRT with XDP's vai_6.2 or 2026.1 ignores these values. A trace's metric sets go in xrt.ini. Verdicts do not need `running`.
-- @empty The run has no layers on an AMD NPU. Counters need its timers or a trace.
-- @elsewhere The files of TOOL have no counters of stalls or of waits for memory. Given the model (--onnx), `vaisql report roofline` estimates what limits each layer.
SELECT run_id, timeline, coalesce(channel, 'core') AS source, counter, tiles, layers, covered_pct,
       CASE WHEN layers = 0 THEN setting END AS to_capture
FROM counter_coverage
WHERE run_id = $run
ORDER BY timeline, ordinal
