-- Each model's latency over its runs, with its steps, the layers behind them, and any slow creep.
--
-- model        The model.
-- device       The device that a benchmark reported.
-- run_id       The run.
-- captured_at  When it was captured.
-- tags         Its tags.
-- verdict      `slower` or `faster`, at a step, or at a jump that no noise could explain.
-- change_pct   How much slower it is than the run before.
-- median_us    Its latency.
-- changed_layers  The layers behind a verdict.
-- is_step      True if the latency, or a layer, moved to a new level here and stayed.
-- creep_pct    How far the latency has crept since its last step.
-- what_moved   All that in words.
--
-- @title History
-- @keep run_id
-- @bar median_us
-- @detail what_moved
-- @hide changed_layers, is_step, creep_pct
-- @spare tags, captured_at
-- @empty No run matches. `vaisql runs` lists them with their models and tags.
SELECT model, device, run_id, captured_at, tags, verdict, change_pct, median_us, changed_layers, is_step, creep_pct,
       nullif(concat_ws(' ',
           CASE WHEN previous_run_id IS NULL AND model IS NOT NULL AND count(median_us) OVER (PARTITION BY model, device ORDER BY ordinal) > 1
               AND median_us IS NOT NULL THEN 'No earlier run has its timeline and input shapes.' END,
           CASE WHEN verdict IS NOT NULL AND compared_on <> timeline THEN concat('Compared on ', compared_on, '.') END,
           CASE WHEN verdict IS NOT NULL THEN concat(
               CASE WHEN is_step THEN 'A step' ELSE 'A jump' END, ' of ', CASE WHEN step_pct > 0 THEN '+' END, percent(step_pct), ' for ' || shapes,
               coalesce(': ' || changed_layers, '; no layer stands out'), '.') END,
           -- A creep is told once, where it ends.
           CASE WHEN lead(coalesce(creep_pct::TEXT, creeping_layers)) OVER (PARTITION BY model, device ORDER BY ordinal) IS NULL THEN
               CASE WHEN creep_pct IS NOT NULL THEN concat('A slow creep of ', CASE WHEN creep_pct > 0 THEN '+' END, percent(creep_pct), ' up to here', ': ' || creeping_layers, '.')
                    ELSE 'A slow creep up to here: ' || creeping_layers || '.' END
           END
       ), '') AS what_moved
FROM history
ORDER BY model, device, ordinal
