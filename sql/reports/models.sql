-- Each model's latest run, latency, change, NPU share and top finding.
--
-- model          The model.
-- runs           How many runs it has.
-- run_id         Its latest run.
-- median_us      Its latency.
-- change_pct     How much slower it is than the run before.
-- verdict        `slower` or `faster`, if that is more than noise.
-- npu_share_pct  The NPU's part of the time, or else of the work.
-- top_finding    The code of its first finding.
--
-- @title Models
-- @keep run_id
-- @empty No run has a model. Give one with `ingest --model NAME` or `tag RUN model=NAME`.
SELECT model, runs, run_id, median_us, change_pct, verdict, npu_share_pct, top_finding
FROM models
ORDER BY model
