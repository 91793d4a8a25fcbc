-- Running against waiting in ONNX Runtime's thread pool, by operator type.
--
-- run_id           The run.
-- timeline         The session.
-- op_type          The operator type.
-- layers           Its layers.
-- mean_us          Their time in an inference.
-- running_pct      The part in which the calling thread ran its share of parallel work.
-- waiting_pct      The part in which it waited for the other threads.
-- handing_out_pct  The part in which it gave them work.
-- serial_pct       The rest, in which the others had nothing to do.
--
-- @title Threads
-- @rows 20
-- @bar running_pct
-- @footnote Only the running part gains from more threads. Waiting grows when they share cores, or when the work is small.
-- @empty No session had a thread pool. That takes an ONNX Runtime profile from 1.8 on, with intra_op_num_threads above 1.
SELECT run_id, timeline, op_type, count(*) AS layers, sum(mean_us) AS mean_us, 100 * sum(running_us) / nullif(sum(mean_us), 0) AS running_pct,
       100 * sum(waiting_us) / nullif(sum(mean_us), 0) AS waiting_pct, 100 * sum(handing_out_us) / nullif(sum(mean_us), 0) AS handing_out_pct,
       100 * sum(serial_us) / nullif(sum(mean_us), 0) AS serial_pct
FROM thread_stats
WHERE run_id = $run
GROUP BY run_id, timeline, op_type
ORDER BY timeline, mean_us DESC, op_type
