-- @title All layers
-- @empty Neither run has a timed layer.
SELECT timeline, shapes, layer, op_type, verdict, base_us, candidate_us, change_us, change_pct, own_change_pct, p_value, matched_by,
       CASE WHEN base_bound <> candidate_bound THEN concat(base_bound, ' → ', candidate_bound) END AS boundness
FROM compare($base, $candidate)
ORDER BY verdict <> 'slower', verdict <> 'faster', abs(change_us) DESC NULLS LAST, timeline, layer
