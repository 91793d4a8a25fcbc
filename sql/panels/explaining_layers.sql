-- @title Time lost or gained per layer
-- @empty Neither run has a timed layer.
-- @footnote The largest changes in median. Only a coloured bar stands out; a grey one moved with the other layers, is within noise, or has too few samples.
SELECT timeline, concat(layer, ' for ' || shapes) AS layer, verdict, base_us, candidate_us, change_us, change_pct, p_value
FROM compare($base, $candidate) c
QUALIFY row_number() OVER (PARTITION BY timeline ORDER BY abs(change_us) DESC NULLS LAST, c.layer) <= 15
ORDER BY timeline, abs(change_us) DESC NULLS LAST, 2
