-- The device's peaks are known, and layers that neither its arithmetic nor its memory limits hold half of the time or more.
-- Where all are that slow, none stands out from the others.
SELECT run_id, 'warning' AS severity, 'far_below_roof' AS code, first_value(layer ORDER BY mean_us DESC, layer) AS layer,
       concat(amount(count(*), 'layer'), ' with ', percent(sum(share_pct)), ' of layer time reach only ',
              percent(sum(mean_us * of_roof_pct) / sum(mean_us)), ' of the roof of ', min(roof), '.') AS evidence,
       'Check that the model was compiled for this chip and all its columns, and that the power mode is the highest. Then time it with profiling off, since timers can slow every layer.' AS advice,
       sum(mean_us * (1 - of_roof_pct / 100)) AS impact_us
FROM roofline
WHERE is_peak_known AND estimated_bound = 'overhead' AND macs > 0
GROUP BY run_id, timeline, device
HAVING sum(share_pct) >= 50
