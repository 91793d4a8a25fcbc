-- Self time per timed layer, over the steady inferences. A source that gives no samples has only
-- `mean_us` and `share_pct`.
--
-- run_id         The capture or merged run.
-- timeline       The clock the layer was timed on. Never add across timelines.
-- layer          The layer.
-- op_type        Its operator type.
-- device         What ran it.
-- samples        The inferences in which it ran.
-- median_us      The median sample.
-- mean_us        Its time in an average inference. One that skips the layer counts as zero.
-- p95_us         The 95th percentile of the samples, interpolated.
-- stddev_us      The samples' standard deviation. NULL for a single sample.
-- share_pct      Its part of the time in all layers of the timeline.
-- min_us         The shortest sample.
-- max_us         The longest sample.
-- median_cycles  The median sample in NPU cycles.
-- executions     How often it runs in the median sample; more than once in a loop.
-- ordinal        The layer's place in execution order.
-- basis          `sample` or `average`; or `total`, where `mean_us` is the time in a whole collection.
--
-- @compute once
-- @key run_id, timeline, layer
WITH inference_counts AS (
    SELECT run_id, timeline, count(*) AS inferences
    FROM steady_inferences
    GROUP BY run_id, timeline
),
per_layer AS (
    SELECT run_id, timeline, layer,
           count(*) AS samples,
           sum(self_ns) AS total_ns,
           counted_percentile(self_ns::DOUBLE, 0.5) / 1e3 AS median_us,
           counted_percentile(self_ns::DOUBLE, 0.95) / 1e3 AS p95_us,
           stddev_samp(self_ns::DOUBLE) / 1e3 AS stddev_us,
           min(self_ns) / 1e3 AS min_us,
           max(self_ns) / 1e3 AS max_us,
           counted_percentile(cycles::DOUBLE, 0.5) AS median_cycles,
           counted_percentile(executions::DOUBLE, 0.5) AS executions
    FROM layer_samples
    GROUP BY run_id, timeline, layer
)
SELECT s.run_id, s.timeline, s.layer, l.op_type, l.device, s.samples, s.median_us,
       s.total_ns / 1e3 / c.inferences AS mean_us,
       s.p95_us, s.stddev_us,
       100e0 * s.total_ns / nullif(sum(s.total_ns) OVER (PARTITION BY s.run_id, s.timeline), 0) AS share_pct,
       s.min_us, s.max_us, s.median_cycles, s.executions, l.ordinal, 'sample' AS basis
FROM per_layer s
JOIN inference_counts c ON c.run_id = s.run_id AND c.timeline = s.timeline
JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
-- @include parts/layer_means
