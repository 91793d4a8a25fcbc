-- Over fifteen inferences or more, the last third differs from the first by a tenth.
SELECT d.run_id, 'warning' AS severity, 'latency_drift' AS code, NULL::TEXT AS layer,
       concat('The median goes from ', duration(d.first_third_us), ' in the first third of the inferences to ',
              duration(d.last_third_us), ' in the last, a change of ', percent(d.drift_pct), '.') AS evidence,
       CASE WHEN d.drift_pct > 0
           THEN 'Check the temperature and the power mode, since a device that heats up slows down.'
           ELSE 'Warm up for longer before you measure.'
       END AS advice,
       abs(d.last_third_us - d.first_third_us) / 2 AS impact_us
FROM latency_drift d
JOIN main_timelines t ON t.run_id = d.run_id AND t.timeline = d.timeline
WHERE d.inferences >= 15 AND abs(d.drift_pct) >= 10
QUALIFY row_number() OVER (PARTITION BY d.run_id ORDER BY abs(d.drift_pct) DESC, d.member_id) = 1
