-- The layers' reported means add up to a quarter more than the reported latency, or to under half of it.
--
-- @needs reported_times
SELECT s.run_id, 'info' AS severity, 'layer_sum_differs' AS code, NULL::TEXT AS layer,
       concat('The layers add up to ', duration(layer_sum_us), ', and the reported ', CASE WHEN mean_us IS NULL THEN 'median' ELSE 'mean' END, ' latency is ', duration(coalesce(mean_us, median_us)), '.') AS evidence,
       CASE WHEN t.flow = 'trtexec' THEN 'Use the layers'' shares and not their sum: to time each layer, TensorRT waits for it, which a plain run does not.'
           WHEN layer_sum_us > coalesce(mean_us, median_us)
           THEN 'Use the layers'' shares and not their sum: an NPU''s layers overlap, and a request that ran seldom weighs its slow first inference. Measure with -hint latency.'
           ELSE 'The rest is queueing, copying and the runtime''s own work. Measure with -hint latency, so that no request waits for another.'
       END AS advice,
       NULL::DOUBLE AS impact_us
FROM run_summary s
JOIN run_timelines t ON t.run_id = s.run_id AND t.timeline = s.timeline
-- A DPU's two times have a finding of their own.
WHERE t.flow <> 'vaitrace' AND basis = 'average' AND layer_sum_us / nullif(coalesce(mean_us, median_us), 0) NOT BETWEEN 0.5 AND 1.25
