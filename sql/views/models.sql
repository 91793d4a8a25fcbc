-- One row per model, for a dashboard.
--
-- model          The model.
-- runs           How many runs it has.
-- run_id         Its latest run, in order of capture.
-- captured_at    When that was captured.
-- median_us      Its latency.
-- change_pct     How much slower it is than the run before.
-- verdict        `slower` or `faster`, if that is more than noise.
-- npu_share_pct  The NPU's part of the inference where a profile shows it; otherwise of the MACs, or
--                failing that of the nodes.
-- top_finding    The code of its first finding.
-- evidence       That finding's evidence.
WITH latest AS (
    SELECT *
    FROM history
    WHERE model IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY model ORDER BY ordinal DESC) = 1
)
SELECT l.model, l.ordinal + 1 AS runs, l.run_id, l.captured_at, l.median_us, l.change_pct, l.verdict,
       coalesce(p.npu_time_pct, p.npu_macs_pct, p.npu_nodes_pct) AS npu_share_pct,
       f.code AS top_finding, f.evidence
FROM latest l
LEFT JOIN partition_summary p ON p.run_id = l.run_id
LEFT JOIN findings f ON f.run_id = l.run_id AND f.rank = 1
