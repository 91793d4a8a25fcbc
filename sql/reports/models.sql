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
-- last_step      The last run at which it moved to a new level and stayed.
-- step_pct       How far.
-- creep_pct      How far it has crept since.
--
-- @title Models
-- @keep run_id
-- @spare runs, npu_share_pct, change_pct
-- @empty No run has a model. Give one with `ingest --model NAME` or `tag RUN model=NAME`.
SELECT model, runs, run_id, median_us, change_pct, verdict, npu_share_pct, top_finding, last_step, step_pct, creep_pct
FROM models
ORDER BY model
