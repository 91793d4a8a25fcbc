-- A further capture would answer what this one leaves open. Missing counters are mentioned only if
-- the run has some, since most Ryzen AI runtimes offer none.
WITH npu_calls AS (
    SELECT run_id, sum(mean_us) FILTER (WHERE device = 'NPU') AS mean_us
    FROM layer_stats
    GROUP BY run_id
    HAVING bool_and(timeline LIKE 'host%') AND bool_or(device = 'NPU')
),
open_verdicts AS (
    SELECT run_id, count(*) AS layers, sum(share_pct) AS share_pct, first_value(layer ORDER BY mean_us DESC, ordinal) AS layer
    FROM layer_boundness
    WHERE reason LIKE '%vitisai_config.json%' AND run_id IN (SELECT run_id FROM counter_shares WHERE layer IS NOT NULL)
    GROUP BY run_id
),
missing AS (
    SELECT run_id, first_value(setting ORDER BY ordinal) AS setting
    FROM counter_coverage
    WHERE layers = 0 AND counter <> 'running'
    GROUP BY run_id
)
SELECT run_id, 'info' AS severity, 'not_captured' AS code, NULL::TEXT AS layer,
       concat('NPU calls take ', duration(mean_us), ' of each inference, and nothing inside them was timed.') AS evidence,
       'Set the provider option ai_analyzer_profiling, and ingest the working directory with its record_timer_ts.json.' AS advice,
       NULL::DOUBLE AS impact_us
FROM npu_calls
UNION ALL
SELECT o.run_id, 'info', 'not_captured', o.layer,
       concat('The cause or the level is open for ', amount(o.layers, 'layer'), ', with ', percent(o.share_pct), ' of layer time.'),
       concat('Capture a pass with ', m.setting, ' in vitisai_config.json, and merge it in.'),
       NULL
FROM open_verdicts o
JOIN missing m ON m.run_id = o.run_id
