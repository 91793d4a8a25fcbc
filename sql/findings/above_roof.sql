-- A layer does more MACs than the stated device can, so the device, its partition or the clock is not what was stated.
SELECT run_id, 'warning' AS severity, 'above_roof' AS code, layer,
       concat('It reaches ', percent(of_roof_pct), ' of the roof of ', roof, ', which no layer can.') AS evidence,
       'Check the device and its columns, and give them with `vaisql tag RUN device=NAME:COLUMNS`. Until then the roofline is wrong.' AS advice,
       NULL::DOUBLE AS impact_us
FROM roofline
WHERE of_roof_pct > 100.5
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY of_roof_pct DESC, layer) = 1
