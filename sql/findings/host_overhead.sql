-- A fifth of the inference or more goes on the NPU call but not on the NPU: by the paired timelines,
-- or failing those by the runtime's own host timers.
--
-- @needs ort_events or host_timers
WITH by_timelines AS (
    SELECT run_id, 0 AS preference, mean_us,
           concat('The host spends ', duration(mean_us), ' around the NPU''s layers, which is ', percent(share_pct), ' of the inference.') AS evidence
    FROM breakdown
    WHERE part = 'host overhead' AND share_pct >= 20
),
runner AS (
    SELECT run_id, sum(total_us) AS total_us,
           sum(total_us) FILTER (WHERE part NOT LIKE '%: Kernel Execution') AS overhead_us,
           sum(calls) FILTER (WHERE part NOT LIKE '%: %') AS calls,
           first_value(part ORDER BY total_us DESC, part) FILTER (WHERE part NOT LIKE '%: Kernel Execution') AS largest
    FROM host_stats
    WHERE source = 'inference timers' AND part LIKE 'ExecuteRunner execution%'
    GROUP BY run_id
),
by_timers AS (
    SELECT run_id, 1 AS preference, overhead_us / calls AS mean_us,
           concat(percent(100 * overhead_us / total_us), ' of each NPU call (', duration(overhead_us / calls),
                  ') lies outside the kernel, most of it in ', largest, '.') AS evidence
    FROM runner
    WHERE overhead_us >= 0.2 * total_us AND overhead_us < total_us
)
SELECT run_id, 'warning' AS severity, 'host_overhead' AS code, NULL::TEXT AS layer, evidence,
       'Hand the model its inputs in the NPU''s own type and layout, so that the call has nothing to convert; `vaisql report host` has the phases.' AS advice,
       mean_us AS impact_us
FROM (SELECT * FROM by_timelines UNION ALL SELECT * FROM by_timers)
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY preference) = 1
