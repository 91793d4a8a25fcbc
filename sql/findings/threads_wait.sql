-- The calling thread spends longer on its pool than on its own share of the work, and that is a fifth of the nodes' time.
--
-- @needs ort_events
SELECT run_id, 'warning' AS severity, 'threads_wait' AS code, first_value(layer ORDER BY waiting_us DESC, layer) AS layer,
       concat('The calling thread waits for the others, or hands them work, for ', percent(100 * sum(waiting_us + handing_out_us) / sum(mean_us)),
              ' of the nodes'' time, and shares the work for only ', percent(100 * sum(running_us) / sum(mean_us)), '.') AS evidence,
       'More threads do not pay here. Try a smaller intra_op_num_threads, and no more than there are idle cores; `vaisql report threads` has each operator.' AS advice,
       sum(waiting_us + handing_out_us) AS impact_us
FROM thread_stats
GROUP BY run_id, timeline
HAVING sum(waiting_us + handing_out_us) > greatest(sum(running_us), 0.2 * sum(mean_us))
