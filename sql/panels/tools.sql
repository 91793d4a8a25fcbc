-- @title How each was measured
-- @empty One tool timed the layers of both.
SELECT run_id AS run, tool, device, latency_us, includes, layer_unit AS layers_in, timeline AS layers_from
FROM compare_tools($base, $candidate)
ORDER BY is_candidate
