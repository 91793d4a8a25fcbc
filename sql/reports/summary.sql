-- The headline latency of each timeline, the notes from ingest, and the top three findings.
--
-- run_id                 The run.
-- timeline               The clock.
-- device                 The device, where a tool reports it.
-- basis                  `average` or `total` if these are a tool's own figures, with no single inference recorded.
-- median_us              The median steady inference.
-- mean_us                The mean.
-- p95_us                 The 95th percentile.
-- min_us                 The shortest.
-- max_us                 The longest.
-- warmup_us              The first inference.
-- unattributed_us        The time in an average inference that lies in no layer.
-- layer_sum_us           The sum of the layers' reported times.
-- frames_per_s           The reported throughput.
-- elapsed_us             The reported length of the whole measurement.
-- median_cycles          The median in NPU cycles.
-- inferences             The steady inferences, which the statistics rest on.
-- input_shapes           How many input shapes they mix, if several. `report shapes` has the latency of each.
-- incomplete_inferences  Those that were cut off, or failed.
-- total_inferences       All, with warm-up and incomplete ones.
-- timed_layers           The layers that have a time.
-- clock_mhz              The clock that turned cycles into time.
-- clock_source           Where it came from.
-- measured               For a device's own clock or tool, what its times include.
-- session                The session's own name, if the run has several.
--
-- @title Summary
-- @layout record
-- @keep timeline
-- @sections summary, mixed_shapes, unprofiled, distinct_notes, findings
-- @empty Nothing in this run is timed per inference. `vaisql report partitioning` has what a model or a compiler's files say.
-- @elsewhere Nothing in these files of TOOL is timed per inference. `vaisql report REPORT` has what they hold.
WITH layer_counts AS (
    SELECT timeline, count(*) AS timed_layers
    FROM run_layers
    WHERE run_id = $run AND is_timed
    GROUP BY timeline
)
SELECT s.run_id, s.timeline, s.device, nullif(s.basis, 'sample') AS basis, s.median_us, s.mean_us, s.p95_us, s.min_us, s.max_us, s.warmup_us, s.unattributed_us,
       s.layer_sum_us, s.frames_per_s, s.elapsed_us, s.median_cycles,
       s.inferences, nullif(s.input_shapes, 1) AS input_shapes, s.incomplete_inferences, s.total_inferences, coalesce(l.timed_layers, 0) AS timed_layers,
       c.clock_mhz, c.clock_source,
       coalesce(c.includes, CASE WHEN c.kind = 'npu' AND NOT c.spans_inference AND s.basis = 'sample' THEN 'on the NPU, without CPU nodes or copies' END) AS measured,
       CASE WHEN sum(c.spans_inference::INT) OVER () > 1 THEN c.session END AS session
FROM run_summary s
JOIN run_timelines c ON c.run_id = $run AND c.timeline = s.timeline
LEFT JOIN layer_counts l ON l.timeline = s.timeline
WHERE s.run_id = $run
ORDER BY NOT c.spans_inference, c.kind = 'npu', length(s.timeline), s.timeline
