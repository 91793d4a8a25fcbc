-- The rows of `layer_stats` for sources that give no samples.
--
-- @needs reported_times
UNION ALL
SELECT a.run_id, a.timeline, a.layer, l.op_type, l.device, 0, NULL, a.mean_us, NULL, NULL,
       100 * a.mean_us / nullif(sum(a.mean_us) OVER (PARTITION BY a.run_id, a.timeline), 0),
       NULL, NULL, NULL, NULL, l.ordinal, a.basis
FROM (
    -- A capture in which a layer did not run counts as zero.
    SELECT run_id, timeline, layer, min(basis) AS basis, sum(self_ns::DOUBLE) / 1e3 / max(count(*)) OVER (PARTITION BY run_id, timeline) AS mean_us
    FROM layer_averages
    GROUP BY run_id, timeline, layer
) a
JOIN run_layers l ON l.run_id = a.run_id AND l.timeline = a.timeline AND l.layer = a.layer
