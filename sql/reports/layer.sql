-- One layer in full: its work and spread, its nodes and neighbours, and its time in the model's recent runs.
--
-- run_id         The run.
-- timeline       The clock. A layer can be on several.
-- layer          The layer.
-- op_type        Its operator type.
-- device         What ran it.
-- kernel         The implementation that the runtime chose.
-- block          The innermost module around it.
-- shapes         Its input and output types and shapes.
-- macs           Its multiply-accumulate operations.
-- bytes          Its inputs, weights and outputs, each moved once.
-- samples        The inferences in which it ran.
-- median_cycles  Its median self time in NPU cycles.
-- min_us         Its shortest self time.
-- median_us      The median.
-- mean_us        Its time in an average inference.
-- p95_us         The 95th percentile.
-- max_us         The longest.
-- stddev_us      The standard deviation.
-- share_pct      Its part of the time in all layers of the timeline.
--
-- @title Layer
-- @layout record
-- @keep timeline
-- @sections layer, own_nodes, neighbours
-- @empty No layer was timed in a complete inference. `vaisql report notes` says why.
SELECT s.run_id, s.timeline, s.layer, s.op_type, s.device, l.kernel, l.block, l.shapes, w.macs, w.bytes, nullif(s.samples, 0) AS samples,
       s.median_cycles, s.min_us, s.median_us, s.mean_us, s.p95_us, s.max_us, s.stddev_us, s.share_pct
FROM layer_stats s
JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
LEFT JOIN layer_work w ON w.run_id = s.run_id AND w.timeline = s.timeline AND w.layer = s.layer
WHERE s.run_id = $run AND s.layer = $layer
ORDER BY s.timeline
