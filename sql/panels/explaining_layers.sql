-- @title Time lost or gained per layer
-- @empty Neither run has a timed layer.
-- @footnote The layers that the gate flags, and then the largest changes in median.
WITH ranked AS (
    SELECT *, CASE verdict WHEN 'slower' THEN 0 WHEN 'faster' THEN 1 WHEN 'too_noisy' THEN 2 ELSE 3 END AS urgency FROM compare($base, $candidate)
)
SELECT timeline, concat(layer, ' for ' || shapes) AS layer, c.layer AS place, verdict,
       CASE WHEN verdict <> 'same' THEN replace(verdict, '_', ' ')
            WHEN abs(change_pct) <= setting('min_change_pct') THEN 'under the threshold'
            WHEN abs(own_change_pct) <= setting('min_change_pct') AND abs(shift_pct) >= 1 THEN 'moved with the rest'
            WHEN p_value < setting('alpha') THEN 'under the threshold'
            ELSE 'within noise'
       END AS standing,
       base_us, candidate_us, change_us, change_pct, p_value
FROM ranked c
QUALIFY row_number() OVER (PARTITION BY timeline ORDER BY urgency, abs(change_us) DESC NULLS LAST, c.layer) <= 15
ORDER BY timeline, urgency, abs(change_us) DESC NULLS LAST, 2
