-- Over fifteen inferences or more of one shape, the last third differs from the first by a tenth. A
-- language model's steps are left out, since they slow as the cache grows. A fall that is over within the
-- first third is a warm-up, whatever its form.
WITH drifts AS (
    SELECT d.*, s.input_shapes, d.level_changes > 0 AND (3 * d.last_change > d.inferences OR d.drift_pct > 0) AS has_levels
    FROM latency_drift d
    JOIN main_timelines t ON t.run_id = d.run_id AND t.timeline = d.timeline
    JOIN run_summary s ON s.run_id = d.run_id AND s.timeline = d.timeline
    WHERE d.inferences >= 15 AND abs(d.drift_pct) >= 10 AND coalesce(d.shapes, '') NOT LIKE '%*%'
)
SELECT run_id, 'warning' AS severity, 'latency_drift' AS code, NULL::TEXT AS layer,
       concat(CASE WHEN has_levels THEN concat('The latency moves between levels, in ', amount(level_changes, 'jump'), '. ') END,
              'The median', CASE WHEN input_shapes > 1 THEN ' for ' || shapes END, ' goes from ', duration(first_third_us),
              ' in the first third of the inferences to ', duration(last_third_us), ' in the last, a change of ', percent(drift_pct), '.') AS evidence,
       CASE WHEN has_levels THEN 'Suspect the power mode, or another program on the machine: fix the mode and the clock, and measure again.'
            WHEN drift_pct > 0 THEN 'Check the temperature and the power mode, since a device that heats up slows down.'
            ELSE 'Warm up for longer before you measure.'
       END AS advice,
       abs(last_third_us - first_third_us) / 2 AS impact_us
FROM drifts
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY abs(drift_pct) DESC, member_id, shapes) = 1
