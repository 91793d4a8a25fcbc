-- The latency that users of the model would see, for the summary.
--
-- @title With the profiler off
-- @needs call_times
-- @spare processes, profiled_us
SELECT inputs, unprofiled_us AS median_us, fastest_us AS fastest_process_us, slowest_us AS slowest_process_us, profiled_us,
       cost_pct AS profiler_cost_pct, processes
FROM profiler_cost
WHERE run_id = $run
ORDER BY unprofiled_us, inputs
