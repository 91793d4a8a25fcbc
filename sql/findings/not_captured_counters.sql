-- A further pass would settle verdicts that this run leaves open. That is mentioned only if the run
-- has some counters, since most Ryzen AI runtimes offer none.
--
-- @needs counter_totals
WITH open_verdicts AS (
    SELECT run_id, count(*) AS layers, sum(share_pct) AS share_pct, first_value(layer ORDER BY mean_us DESC, ordinal) AS layer,
           bool_or(lacks = 'stalls' AND counters_from = 'bandwidth') AS may_be_ignored
    FROM measured_boundness
    WHERE lacks IS NOT NULL AND counters_from IN ('dtrace', 'bandwidth')
      AND run_id IN (SELECT run_id FROM counter_shares WHERE layer IS NOT NULL)
    GROUP BY run_id
),
missing AS (
    SELECT run_id, first_value(setting ORDER BY ordinal) AS setting
    FROM counter_coverage
    WHERE layers = 0 AND counter <> 'running' AND setting LIKE '%tile: %'
    GROUP BY run_id
)
SELECT o.run_id, 'info' AS severity, 'not_captured' AS code, o.layer,
       concat('The cause or the level is open for ', amount(o.layers, 'layer'), ', with ', percent(o.share_pct), ' of layer time.') AS evidence,
       concat('Capture a pass with ', m.setting, ' in vitisai_config.json, and merge it in.',
              CASE WHEN o.may_be_ignored THEN ' An XRT with XDP''s vai_6.2 or 2026.1 measures only DDR bandwidth; there, use a later one or a trace.' END) AS advice,
       NULL::DOUBLE AS impact_us
FROM open_verdicts o
JOIN missing m ON m.run_id = o.run_id
