-- @title Nodes by operator
-- @preview 10
-- @needs model_files
-- @footnote Next, `vaisql report blocks` says where the work lies. With times, `roofline` says why, and `whatif` what a change could save.
SELECT op_type, count(*) AS nodes, CASE WHEN NOT bool_or(multiplies AND macs IS NULL) THEN sum(macs) END AS macs, sum(mean_us) AS mean_us
FROM run_nodes
WHERE run_id = $run
GROUP BY op_type
ORDER BY mean_us DESC, macs DESC, nodes DESC, op_type
