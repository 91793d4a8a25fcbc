-- Latency per timeline. The statistics leave out warm-up and incomplete inferences. From a source
-- that gives no samples, they are what the tool reported. Where input shapes vary they describe that
-- mix, and `shape_stats` has each shape's.
--
-- run_id                 The capture or merged run.
-- timeline               The clock. Never add across timelines.
-- inferences             The steady inferences, which the statistics rest on.
-- median_us              Their median length.
-- p95_us                 The 95th percentile, interpolated.
-- min_us                 The shortest.
-- max_us                 The longest.
-- warmup_us              The first inference, where it survived; for a merged run, the members' mean.
-- unattributed_us        The time in an average inference that lies in no layer.
-- mean_us                The mean length.
-- stddev_us              The standard deviation. NULL for a single inference.
-- median_cycles          The median length in NPU cycles.
-- total_inferences       All inferences, with warm-up and incomplete ones.
-- incomplete_inferences  Those that were cut off, or failed.
-- basis                  `sample`; or `average` or `total` where no single inference was recorded.
-- layer_sum_us           For those, the sum of the layers' times, to set beside the reported latency.
-- frames_per_s           The reported throughput.
-- elapsed_us             The reported length of the whole measurement.
-- device                 The reported device.
-- input_shapes           How many input shapes the steady inferences have. NULL when the source gives none.
--
-- @compute once
-- @key run_id, timeline
WITH flagged AS (
    SELECT run_id, timeline, shapes, is_complete, is_warmup AND inference = 0 AS is_warmup, is_complete AND NOT is_warmup AS is_steady,
           duration_ns::DOUBLE AS ns, unattributed_ns::DOUBLE AS unattributed_ns, cycles::DOUBLE AS cycles
    FROM run_inferences
)
SELECT run_id, timeline,
       count(*) FILTER (WHERE is_steady) AS inferences,
       median(ns) FILTER (WHERE is_steady) / 1e3 AS median_us,
       percentile_cont(ns, 0.95) FILTER (WHERE is_steady) / 1e3 AS p95_us,
       min(ns) FILTER (WHERE is_steady) / 1e3 AS min_us,
       max(ns) FILTER (WHERE is_steady) / 1e3 AS max_us,
       avg(ns) FILTER (WHERE is_warmup AND is_complete) / 1e3 AS warmup_us,
       avg(unattributed_ns) FILTER (WHERE is_steady) / 1e3 AS unattributed_us,
       avg(ns) FILTER (WHERE is_steady) / 1e3 AS mean_us,
       stddev_samp(ns) FILTER (WHERE is_steady) / 1e3 AS stddev_us,
       median(cycles) FILTER (WHERE is_steady) AS median_cycles,
       count(*) AS total_inferences,
       count(*) FILTER (WHERE NOT is_complete) AS incomplete_inferences,
       'sample' AS basis, NULL::DOUBLE AS layer_sum_us, NULL::DOUBLE AS frames_per_s, NULL::DOUBLE AS elapsed_us,
       NULL::TEXT AS device, nullif(count(DISTINCT shapes) FILTER (WHERE is_steady), 0) AS input_shapes
FROM flagged
GROUP BY run_id, timeline
-- @include parts/reported_summary
