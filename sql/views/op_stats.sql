-- Self time per operator type, in an average inference.
--
-- run_id     The capture or merged run.
-- timeline   The clock the layers were timed on. Never add across timelines.
-- op_type    The operator type as the source names it. NULL for layers that have none.
-- device     What ran the layers.
-- layers     How many timed layers have this type.
-- mean_us    Their summed time.
-- share_pct  Their part of the time in all layers of the timeline.
-- basis      As in `layer_stats`.
SELECT run_id, timeline, op_type, device, count(*) AS layers, sum(mean_us) AS mean_us, sum(share_pct) AS share_pct, min(basis) AS basis
FROM layer_stats
GROUP BY run_id, timeline, op_type, device
