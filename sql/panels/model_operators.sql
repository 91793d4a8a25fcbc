-- @title Nodes by operator
-- @preview 10
-- @needs model_files
-- @footnote Next, `vaisql report blocks` says where the work lies. With times, `roofline` says why, and `whatif` what a change could save.
WITH repeats AS (
    -- A node's MACs are those of one turn of a loop, and of one input shape. Its time is that of all.
    SELECT bool_or(w.executions <> 1 OR w.macs <> l.macs) AS do_differ
    FROM layer_work w
    JOIN run_layers l ON l.run_id = w.run_id AND l.timeline = w.timeline AND l.layer = w.layer
    WHERE w.run_id = $run AND w.macs > 0
)
SELECT op_type, count(*) AS nodes,
       CASE WHEN NOT bool_or((multiplies AND macs IS NULL) OR do_differ IS TRUE) THEN sum(macs) END AS macs, sum(mean_us) AS mean_us
FROM repeats
CROSS JOIN run_nodes
WHERE run_id = $run
GROUP BY op_type
ORDER BY mean_us DESC, macs DESC, nodes DESC, op_type
