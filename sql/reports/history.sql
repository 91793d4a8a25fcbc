-- Each model's latency over its runs, with step changes and the layers behind them.
--
-- model        The model.
-- run_id       The run.
-- captured_at  When it was captured.
-- tags         Its tags.
-- step         `slower` or `faster`, if the change is more than noise.
-- change_pct   How much slower it is than the run before.
-- median_us    Its latency.
-- layers       The layers behind a step, and its timeline if that is not the latency's.
--
-- @title History
-- @keep run_id
-- @bar median_us
-- @detail layers
-- @spare tags, captured_at
-- @empty No run matches. `vaisql runs` lists them with their models and tags.
SELECT model, run_id, captured_at, tags, step, change_pct, median_us,
       CASE WHEN compared_on <> timeline THEN concat('Compared on ', compared_on, ': ' || layers) ELSE layers END AS layers
FROM history
ORDER BY model, ordinal
