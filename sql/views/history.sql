-- Each model's latency over its runs, in order of capture, and the runs at which it moved. The members
-- of a merged run are left out, so four passes count once.
--
-- run_id           The run.
-- model            Its model. Runs with none are not compared with each other.
-- captured_at      When it was captured, if its files say. Otherwise it is placed by its ingest.
-- tags             Its tags.
-- timeline         Its main timeline.
-- inferences       The steady inferences on it.
-- median_us        Their median length, or what stands for it in `main_timelines.latency_us`.
-- previous_run_id  The last run before it with the same model, the same reported device, and a timeline and
--                  an input shape in common.
-- compared_on      The timeline of the change: one that moved, a slower one first; otherwise the host's if both have one.
-- change_pct       How much slower it is than that run. Most of this is noise unless there is a verdict.
-- verdict          `slower` or `faster`: at a step, and at a jump that no noise could explain, even if it has not yet lasted.
-- changed_layers   The layers behind a verdict: up to three, matched by name.
-- ordinal          The run's place in its model's history, from 0.
-- device           The device that a benchmark reported. Each has a series of its own.
-- is_step          True if the latency, or a layer, moved to a new level at this run and stayed.
-- step_pct         With a verdict, how far the level of the whole inference moved.
-- creep_pct        How far the latency has crept since its last step, if that is over the threshold.
-- creeping_layers  The layers that have crept: up to three.
-- shapes           The inputs of the change, if the run has several shapes.
--
-- @compute once per model
-- @key run_id
WITH sized AS (
    SELECT *, median_us - previous_us AS change_us, median_us * (1 - 1 / (1 + moved_pct / 100)) AS moved_us,
           max(CASE WHEN layer IS NULL THEN median_us - previous_us END) OVER (PARTITION BY series, ordinal) AS whole_change_us
    FROM history_series
),
-- A layer's jump that has not lasted counts only if it moves the whole by the threshold.
flagged AS (
    SELECT *, layer IS NOT NULL AND (is_step OR abs(moved_us) * 100 > whole_us * setting('min_change_pct')) IS TRUE AS stands_out,
           layer IS NOT NULL AND change_us / nullif(whole_change_us, 0) >= 0.25 AS holds_much
    FROM sized
),
per_series AS (
    SELECT run_id, series, ordinal, timeline, shapes, previous_run_id, previous_ordinal,
           max(100 * change_us / nullif(previous_us, 0)) FILTER (WHERE layer IS NULL) AS change_pct, max(whole_change_us) AS change_us,
           max(moved_pct) FILTER (WHERE layer IS NULL) AS whole_pct, bool_or(layer IS NULL AND is_step) AS has_whole_step,
           100 * sum(moved_us) FILTER (WHERE stands_out) / nullif(max(whole_us) - sum(moved_us) FILTER (WHERE stands_out), 0) AS layers_pct,
           bool_or(layer IS NOT NULL AND is_step) AS has_layer_step,
           max(creep_pct) FILTER (WHERE layer IS NULL) AS creep_pct,
           array_agg(concat(layer, CASE WHEN moved_us > 0 THEN ' +' ELSE ' ' END, duration(moved_us)) ORDER BY abs(moved_us) DESC, layer)
               FILTER (WHERE stands_out) AS standing_out,
           array_agg(concat(layer, CASE WHEN change_us > 0 THEN ' +' ELSE ' ' END, duration(change_us)) ORDER BY abs(change_us) DESC, layer)
               FILTER (WHERE holds_much) AS holding_much,
           array_agg(concat(layer, CASE WHEN creep_pct > 0 THEN ' +' ELSE ' ' END, percent(creep_pct)) ORDER BY abs(creep_pct) * median_us DESC, layer)
               FILTER (WHERE layer IS NOT NULL AND creep_pct IS NOT NULL) AS creeping
    FROM flagged
    GROUP BY run_id, series, ordinal, timeline, shapes, previous_run_id, previous_ordinal
    HAVING previous_run_id IS NOT NULL
),
-- A layer dates a step more exactly than the whole does.
dated AS (
    SELECT s.*, t.spans_inference, has_whole_step AND NOT has_layer_step AND sum(has_layer_step::INT) OVER (
        PARTITION BY series ORDER BY ordinal ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING
    ) > 0 AND t.kind = 'host' AS is_misdated
    FROM run_timelines t
    JOIN per_series s ON s.run_id = t.run_id AND s.timeline = t.timeline
),
moves AS (
    SELECT *, has_layer_step OR (has_whole_step AND NOT is_misdated) AS is_step,
           CASE WHEN NOT is_misdated THEN coalesce(whole_pct, layers_pct) END AS step_pct
    FROM dated
),
changes AS (
    SELECT *, bool_or(is_step) OVER own AS has_step, first_value(creep_pct) OVER by_creep AS most_creep_pct,
           first_value(creeping) OVER by_creep AS most_creeping, count(*) OVER (PARTITION BY run_id, timeline) > 1 AS has_shapes
    FROM moves
    WINDOW own AS (PARTITION BY run_id),
           by_creep AS (PARTITION BY run_id ORDER BY abs(creep_pct) DESC NULLS LAST, creeping IS NULL, series)
    QUALIFY row_number() OVER (
        PARTITION BY run_id
        ORDER BY signum(step_pct) DESC NULLS LAST, standing_out IS NULL, previous_ordinal DESC, spans_inference DESC, abs(change_us) DESC, series
    ) = 1
)
SELECT r.run_id, r.model, r.captured_at, g.tags, t.timeline, t.inferences, t.latency_us AS median_us, c.previous_run_id, c.timeline AS compared_on, c.change_pct,
       CASE WHEN c.step_pct > 0 THEN 'slower' WHEN c.step_pct <= 0 THEN 'faster' END AS verdict,
       CASE WHEN c.step_pct IS NOT NULL THEN array_to_string(coalesce(c.standing_out, c.holding_much)[1:3], ', ') END AS changed_layers,
       r.ordinal, t.device, coalesce(c.has_step, false) AS is_step, c.step_pct, c.most_creep_pct AS creep_pct,
       array_to_string(c.most_creeping[1:3], ', ') AS creeping_layers, CASE WHEN c.has_shapes THEN c.shapes END AS shapes
FROM history_runs r
LEFT JOIN main_timelines t ON t.run_id = r.run_id
LEFT JOIN changes c ON c.run_id = r.run_id
LEFT JOIN run_tags g ON g.run_id = r.run_id
