-- In a layer that waits on DDR, one limited channel has twice the load of the other in its direction.
-- Load is the time spent moving data or, where that was not measured, waiting, in the column where that is highest. Sharing the load
-- evenly would save the busier one half the difference.
--
-- @needs counter_totals
WITH loads AS (
    SELECT run_id, timeline, layer, rtrim(channel, '01') AS direction, channel, is_limited,
           coalesce(peak_running_pct, peak_wait_pct) AS load_pct, running_pct IS NOT NULL AS is_running
    FROM ddr_bandwidth
),
uneven AS (
    SELECT a.run_id, a.layer, a.channel, b.channel AS other, a.load_pct, b.load_pct AS other_pct, a.is_running,
           l.mean_us * (a.load_pct - b.load_pct) / 200 AS impact_us
    FROM loads a
    JOIN loads b ON b.run_id = a.run_id AND b.timeline = a.timeline AND b.layer = a.layer AND b.direction = a.direction
    JOIN measured_boundness l ON l.run_id = a.run_id AND l.timeline = a.timeline AND l.layer = a.layer
    WHERE a.is_limited AND NOT b.is_limited AND a.is_running = b.is_running AND a.load_pct >= 2 * b.load_pct AND l.level = 'L3-L2'
)
SELECT run_id, 'info' AS severity, 'uneven_ddr' AS code, layer,
       concat(channel, CASE WHEN is_running THEN ' moves data ' ELSE ' waits for DDR ' END, percent(load_pct), ' of the time in its busiest column, and ',
              other, ' only ', percent(other_pct), '; this holds for ', amount(count(*) OVER (PARTITION BY run_id), 'layer'), '.') AS evidence,
       'Compile with another optimize_level or tp_size, which lays the transfers out anew, and compare the two runs.' AS advice,
       sum(impact_us) OVER (PARTITION BY run_id) AS total_impact_us
FROM uneven
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY impact_us DESC, layer) = 1
