-- The latency with the profiler off, and what the profiler adds, for a run that `vaisql run` made. Each time is the median
-- of the processes' medians, timed around Python's call, without warm-up.
--
-- run_id         The capture or merged run.
-- inputs         The sizes of the dynamic dimensions, and which of your sets of inputs it was.
-- unprofiled_us  An inference with the profiler off.
-- fastest_us     The same in the fastest process.
-- slowest_us     The same in the slowest.
-- profiled_us    An inference with the profiler on.
-- cost_pct       How much longer that is. Processes differ, so it is rough, and can be under 0.
-- processes      The processes with the profiler off.
WITH processes AS (
    SELECT m.run_id, t.inputs, t.is_profiled, median(t.duration_ns::DOUBLE) / 1e3 AS us
    FROM run_members m
    JOIN call_times t ON t.run_id = m.member_id
    WHERE t.call > 0
    GROUP BY m.run_id, m.member_id, t.inputs, t.is_profiled
),
medians AS (
    SELECT run_id, inputs,
           median(us) FILTER (WHERE NOT is_profiled) AS unprofiled_us,
           min(us) FILTER (WHERE NOT is_profiled) AS fastest_us,
           max(us) FILTER (WHERE NOT is_profiled) AS slowest_us,
           median(us) FILTER (WHERE is_profiled) AS profiled_us,
           count(*) FILTER (WHERE NOT is_profiled) AS processes
    FROM processes
    GROUP BY run_id, inputs
)
SELECT run_id, inputs, unprofiled_us, fastest_us, slowest_us, profiled_us,
       100 * (profiled_us / nullif(unprofiled_us, 0) - 1) AS cost_pct, processes
FROM medians
