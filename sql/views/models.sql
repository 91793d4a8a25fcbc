-- One row per model, for a dashboard.
--
-- model          The model.
-- runs           How many runs it has.
-- run_id         Its latest run, in order of capture.
-- captured_at    When that was captured.
-- median_us      Its latency.
-- change_pct     How much slower it is than the run before.
-- verdict        `slower` or `faster`, as in `history`.
-- npu_share_pct  The NPU's part of the inference where a profile shows it; otherwise of the MACs, or
--                failing that of the nodes.
-- top_finding    The code of its first finding.
-- evidence       That finding's evidence.
-- last_step      The last run at which its latency, or a layer, moved to a new level and stayed.
-- step_pct       How far the latency moved there.
-- creep_pct      How far it has crept since, if that is over the threshold.
--
-- @key model
WITH latest AS (
    SELECT *, first_value(CASE WHEN is_step THEN run_id END) OVER steps AS last_step,
           first_value(CASE WHEN is_step THEN step_pct END) OVER steps AS last_step_pct
    FROM history
    WHERE model IS NOT NULL
    WINDOW steps AS (PARTITION BY model ORDER BY is_step DESC, ordinal DESC)
    QUALIFY row_number() OVER (PARTITION BY model ORDER BY ordinal DESC) = 1
)
SELECT l.model, l.ordinal + 1 AS runs, l.run_id, l.captured_at, l.median_us, l.change_pct, l.verdict,
       r.npu_share_pct, r.top_finding, r.evidence, l.last_step, l.last_step_pct AS step_pct, l.creep_pct
FROM latest l
LEFT JOIN latest_runs r ON r.run_id = l.run_id
