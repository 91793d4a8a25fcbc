-- @title The host's functions
-- @needs dpu_times
-- @footnote They nest, and xir::XrtCu::run is the wait for the DPU, so do not add them up.
SELECT t.name AS function, sum(t.calls) AS calls, avg(t.software_ns) / 1e3 AS mean_us
FROM run_members m
JOIN dpu_times t ON t.run_id = m.member_id
WHERE m.run_id = $run AND t.is_function
GROUP BY t.name
ORDER BY mean_us DESC, t.name
