-- Latency per timeline. The statistics leave out warm-up and incomplete inferences. From a source
-- that gives no samples, they are what the tool reported.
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
--
-- @compute once
WITH flagged AS (
    SELECT m.run_id, i.timeline, i.is_complete, i.is_warmup, i.is_complete AND NOT i.is_warmup AS is_steady,
           i.duration_ns::DOUBLE AS ns, i.unattributed_ns::DOUBLE AS unattributed_ns, i.cycles::DOUBLE AS cycles
    FROM run_members m
    JOIN inferences i ON i.run_id = m.member_id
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
       NULL::TEXT AS device
FROM flagged
GROUP BY run_id, timeline
-- @include parts/reported_summary
