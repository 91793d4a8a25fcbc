-- Each model's latency over its runs, with step changes and the layers behind them.
--
-- model        The model.
-- device       The device that a benchmark reported.
-- run_id       The run.
-- captured_at  When it was captured.
-- tags         Its tags.
-- verdict      `slower` or `faster`, if the change is more than noise.
-- change_pct   How much slower it is than the run before.
-- median_us    Its latency.
-- changed_layers  The layers behind a step, and its timeline if that is not the latency's.
--
-- @title History
-- @keep run_id
-- @bar median_us
-- @detail changed_layers
-- @spare tags, captured_at
-- @empty No run matches. `vaisql runs` lists them with their models and tags.
SELECT model, device, run_id, captured_at, tags, verdict, change_pct, median_us,
       CASE WHEN compared_on <> timeline THEN concat('Compared on ', compared_on, ': ' || changed_layers) ELSE changed_layers END AS changed_layers
FROM history
ORDER BY model, device, ordinal
