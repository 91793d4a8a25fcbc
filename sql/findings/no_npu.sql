-- Vitis AI was meant to run the model, and nothing ran on the NPU. A profile with no sign of Vitis AI
-- is simply a CPU profile.
--
-- @needs graphs
WITH measured AS (
    SELECT m.run_id, bool_or(l.device = 'NPU') AS has_npu, bool_or(l.provider ILIKE '%vitisai%') AS has_provider, count(DISTINCT l.layer) AS layers
    FROM run_members m
    JOIN layers l ON l.run_id = m.member_id
    GROUP BY m.run_id
),
vitis_files AS (
    SELECT DISTINCT m.run_id
    FROM run_members m
    JOIN source_files f ON f.run_id = m.member_id
    WHERE f.status = 'taken' AND f.format IN ('vitisai_ep_report', 'context', 'vitisai_config', 'graph_partition_trace',
                                              'final_pass_summary', 'preliminary_pass_summary', 'unsupported_ops')
)
SELECT p.run_id, 'error' AS severity, 'no_npu' AS code, NULL::TEXT AS layer,
       concat('Nothing runs on the NPU: ',
           CASE WHEN p.npu_nodes > 0
               THEN concat('the compiler placed ', amount(p.npu_nodes, 'node'), ' there, but the profile''s ', amount(m.layers, 'node'), ' include no NPU call')
               ELSE concat('0 of ', coalesce(amount(p.nodes, 'node'), 'the model''s nodes'), ' were offloaded')
           END, '.') AS evidence,
       CASE WHEN p.npu_nodes > 0
           THEN 'Check that the session lists VitisAIExecutionProvider first, and read its log for a driver or xclbin error.'
           ELSE 'See `vaisql report fallbacks` for the compiler''s reasons. With none, check that the model is quantised for this flow, and delete the cache to compile afresh.'
       END AS advice,
       t.mean_us AS impact_us
FROM partition_summary p
LEFT JOIN measured m ON m.run_id = p.run_id
LEFT JOIN vitis_files v ON v.run_id = p.run_id
LEFT JOIN main_timelines t ON t.run_id = p.run_id
WHERE (m.has_provider OR v.run_id IS NOT NULL) AND m.has_npu IS NOT TRUE AND (m.layers > 0 OR p.npu_nodes = 0)
