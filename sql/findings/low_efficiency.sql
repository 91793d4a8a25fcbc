-- A layer that holds 2% of the time or more runs at under a quarter of the run's usual rate. The
-- three with most at stake are named.
WITH against_usual AS (
    SELECT *, median(gmacs_per_s) OVER (PARTITION BY run_id, timeline, device) AS usual,
           count(gmacs_per_s) OVER (PARTITION BY run_id, timeline, device) AS layers
    FROM roofline
    WHERE macs > 0
),
slow AS (
    SELECT *, mean_us * (1 - gmacs_per_s / usual) AS impact_us
    FROM against_usual
    WHERE layers >= 5 AND share_pct >= 2 AND gmacs_per_s < usual / 4
)
SELECT run_id, 'warning' AS severity, 'low_efficiency' AS code, layer,
       concat('It reaches ', round(gmacs_per_s, 1), ' GMAC/s where the median layer reaches ', round(usual, 1), ', and takes ',
              percent(share_pct), ' of layer time', ', at ' || round(macs_per_byte, 1)::TEXT || ' MACs a byte', '.') AS evidence,
       'Few channels or a small kernel on a large tensor leave most of the hardware idle, so widen it or shrink its input.' AS advice,
       impact_us
FROM slow
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY impact_us DESC, layer) <= 3
