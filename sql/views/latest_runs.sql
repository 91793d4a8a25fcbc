-- Each model's latest run, in order of capture, with its NPU share and its first finding.
--
-- run_id         The run.
-- npu_share_pct  The NPU's part of the inference where a profile shows it; otherwise of the MACs, or
--                failing that of the nodes.
-- top_finding    The code of its first finding.
-- evidence       That finding's evidence.
--
-- @compute once
-- @among SELECT run_id FROM history_runs WHERE model IS NOT NULL QUALIFY ordinal = max(ordinal) OVER (PARTITION BY model)
-- @key run_id
SELECT r.run_id, coalesce(p.npu_time_pct, p.npu_macs_pct, p.npu_nodes_pct) AS npu_share_pct, f.code AS top_finding, f.evidence
FROM (SELECT DISTINCT run_id FROM run_members) r
LEFT JOIN partition_summary p ON p.run_id = r.run_id
LEFT JOIN findings f ON f.run_id = r.run_id AND f.rank = 1
