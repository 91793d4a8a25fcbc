-- @title DDR ports
-- @needs dpu_ddr_samples
-- @footnote All traffic of the chip. Which ports the DPU uses depends on the design.
SELECT s.port, count(*) AS samples, avg(s.read_mb_per_s) / 1e3 AS read_gb_per_s, avg(s.write_mb_per_s) / 1e3 AS write_gb_per_s,
       max(s.read_mb_per_s + s.write_mb_per_s) / 1e3 AS peak_gb_per_s
FROM run_members m
JOIN dpu_ddr_samples s ON s.run_id = m.member_id
WHERE m.run_id = $run
GROUP BY s.port
ORDER BY s.port
