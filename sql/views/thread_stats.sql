-- What the calling thread did in each layer, by ONNX Runtime's `thread_scheduling_stats`. They are means over the
-- steady inferences among each capture's first 20. A session with one thread has no rows.
--
-- run_id          The capture or merged run.
-- timeline        The session.
-- layer           The layer.
-- op_type         Its operator type.
-- mean_us         Its time in an inference.
-- running_us      The part in which the caller ran its share of parallel work.
-- waiting_us      The part in which it waited for the other threads.
-- handing_out_us  The part in which it gave them work.
-- serial_us       The rest, in which the others had nothing to do.
--
-- @compute once
-- @key run_id, timeline, layer
WITH events AS (
    SELECT run_id, timeline, inference, layer, op_name, dur_us, json_get_json(args, 'thread_scheduling_stats', 'main_thread') AS stats
    FROM ort_events
    WHERE inference < 20 AND layer IS NOT NULL AND op_name NOT IN ('Loop', 'If', 'Scan') AND args LIKE '%main_thread%'
),
per_inference AS (
    SELECT i.run_id, i.timeline, e.layer, min(e.op_name) AS op_type, sum(e.dur_us) AS us, sum(json_get_int(e.stats, 'Run')) AS running_us,
           sum(json_get_int(e.stats, 'Wait') + json_get_int(e.stats, 'WaitRevoke')) AS waiting_us,
           sum(json_get_int(e.stats, 'Distribution') + json_get_int(e.stats, 'DistributionEnqueue')) AS handing_out_us
    FROM steady_inferences i
    JOIN events e ON e.run_id = i.member_id AND e.timeline = i.member_timeline AND e.inference = i.inference
    GROUP BY i.run_id, i.member_id, i.timeline, i.inference, e.layer
)
SELECT run_id, timeline, layer, min(op_type) AS op_type, avg(us) AS mean_us, avg(running_us) AS running_us, avg(waiting_us) AS waiting_us,
       avg(handing_out_us) AS handing_out_us, avg(greatest(us - running_us - waiting_us - handing_out_us, 0)) AS serial_us
FROM per_inference
GROUP BY run_id, timeline, layer
