-- Vitis AI was meant to run the model, and nothing ran on the NPU. A profile with no sign of Vitis AI
-- is simply a CPU profile.
--
-- @needs graphs
WITH measured AS (
    SELECT m.run_id, bool_or(l.device = 'NPU') AS has_npu, bool_or(regexp_like(l.provider, 'vitisai|ryzenai', 'i')) AS has_provider,
           bool_or(l.device NOT IN ('NPU', 'CPU', 'GPU')) AS has_unknown, count(DISTINCT l.layer) AS layers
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
               ELSE concat('the compiler offloaded 0 of ', coalesce(amount(p.nodes, 'node'), 'the model''s nodes'))
           END, '.') AS evidence,
       CASE WHEN p.npu_nodes > 0
           THEN 'Check that the session lists VitisAIExecutionProvider first, and read its log for a driver or xclbin error.'
           WHEN g.failed_subgraphs > 0 THEN 'Read the compiler''s log for the error, since the operators themselves are supported.'
           WHEN g.dropped_subgraphs > 0 THEN 'The subgraphs had too little work to be worth a call; run a larger model, or lower the compiler''s GOPs threshold.'
           ELSE 'See `vaisql report fallbacks` for the compiler''s reasons. With none, check that the model is quantised for this flow, and delete the cache to compile afresh.'
       END AS advice,
       t.mean_us AS impact_us
FROM partition_summary p
JOIN run_graphs g ON g.run_id = p.run_id
LEFT JOIN measured m ON m.run_id = p.run_id
LEFT JOIN vitis_files v ON v.run_id = p.run_id
LEFT JOIN main_timelines t ON t.run_id = p.run_id
WHERE (m.has_provider OR v.run_id IS NOT NULL) AND m.has_npu IS NOT TRUE AND (m.layers > 0 OR p.npu_nodes = 0) AND m.has_unknown IS NOT TRUE
