-- The rows of `compare_moves` for layers that keep their name on another device, as under OpenVINO's HETERO.
-- A model that moved as a whole gets one row from the rest of that function.
--
-- @needs openvino_counters
UNION ALL
SELECT layer, op_type, base_device, candidate_device, 'The layer''s kernel is one of that device''s'
FROM host_layers
WHERE base_averages > 0
QUALIFY was_on_npu <> is_on_npu AND bool_or(was_on_npu) OVER () AND bool_or(is_on_npu) OVER ()
