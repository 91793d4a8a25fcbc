-- A layer that holds 2% of the time or more waits on DDR. The three with most at stake are named.
--
-- @needs counter_totals
WITH waiting AS (
    SELECT *, mean_us * stall_pct / 100 AS impact_us
    FROM measured_boundness
    WHERE level = 'L3-L2' AND share_pct >= 2
)
SELECT run_id, 'warning' AS severity, 'ddr_bound' AS code, layer, reason AS evidence,
       CASE bound
           WHEN 'weights' THEN 'Shrink its weights, by a narrower type or fewer channels, so that fewer bytes come from DDR.'
           WHEN 'ifm' THEN 'Shrink its input, or fuse it with the layer before, so that the input stays in the memory tiles.'
           WHEN 'ofm' THEN 'Shrink its output, or fuse it with the next layer, so that the output is not spilled to DDR.'
           ELSE 'Capture the passes that `vaisql report coverage` lists, to see which operand it waits for.'
       END AS advice,
       impact_us
FROM waiting
QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY impact_us DESC NULLS LAST, mean_us DESC, layer) <= 3
