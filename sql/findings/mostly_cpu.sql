-- Something is on the NPU, but under half of the nodes, and no other measure says that it is most of the work.
--
-- @needs graphs
SELECT run_id, 'warning' AS severity, 'mostly_cpu' AS code, NULL::TEXT AS layer,
       concat(cpu_nodes, ' of ', amount(nodes, 'node'), ' are on the CPU', '; the NPU has ' || percent(npu_macs_pct) || ' of the MACs', '.') AS evidence,
       'See `vaisql report fallbacks`, and replace or quantise the commonest operator there first.' AS advice,
       NULL::DOUBLE AS impact_us
FROM partition_summary
WHERE npu_nodes > 0 AND npu_nodes_pct < 50 AND coalesce(npu_time_pct, npu_macs_pct, npu_ops_pct, 0) < 50
