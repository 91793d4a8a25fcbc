-- @title Time lost or gained per layer
-- @empty Neither run has a timed layer.
-- @footnote The largest changes in median. Only a coloured bar passed the test; a grey one is within noise, or has too few samples.
SELECT timeline, layer, verdict, base_us, candidate_us, change_us, change_pct, p_value
FROM compare($base, $candidate)
QUALIFY row_number() OVER (PARTITION BY timeline ORDER BY abs(change_us) DESC NULLS LAST, layer) <= 15
ORDER BY timeline, abs(change_us) DESC NULLS LAST, layer
