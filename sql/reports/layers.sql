-- The layers, slowest first.
--
-- run_id         The run.
-- timeline       The clock.
-- layer          The layer.
-- op_type        Its operator type.
-- device         What ran it.
-- basis          `average` or `total`, from a source that gives no samples.
-- samples        The inferences in which it ran.
-- median_cycles  Its median self time in NPU cycles.
-- median_us      Its median self time.
-- mean_us        Its self time in an average inference.
-- total_us       Its time in the whole collection, from a source that counts no inferences.
-- p95_us         The 95th percentile.
-- share_pct      Its part of the time in all layers of the timeline.
-- cumulative_pct  Its share with those of the rows above it.
--
-- @title Layers
-- @rows 30
-- @bar share_pct
-- @spare cumulative_pct, p95_us, median_cycles, samples, device
-- @empty No layer was timed in a complete inference, which `vaisql report notes` explains; or none passes --op and --match.
SELECT run_id, timeline, layer, op_type, device, nullif(basis, 'sample') AS basis, nullif(samples, 0) AS samples, median_cycles, median_us,
       CASE WHEN basis <> 'total' THEN mean_us END AS mean_us, CASE WHEN basis = 'total' THEN mean_us END AS total_us, p95_us, share_pct,
       sum(share_pct) OVER (PARTITION BY timeline ORDER BY layer_stats.mean_us DESC, ordinal) AS cumulative_pct
FROM layer_stats
WHERE run_id = $run AND ($op = '' OR lower(op_type) = lower($op)) AND strpos(lower(layer), lower($match)) > 0
ORDER BY timeline, mean_us DESC, total_us DESC, ordinal
