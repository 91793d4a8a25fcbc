-- The series that `history` follows, with what moved at each run. There is one for the whole inference
-- and one for each layer, per model, reported device, timeline and input shape.
--
-- run_id           The run.
-- series           A key that the whole and its layers share with those of the model's other runs.
-- ordinal          The run's place in its model's history.
-- timeline         The clock, by this run's name for it.
-- shapes           The model's inputs.
-- layer            The layer, matched by name. NULL for the whole inference.
-- median_us        Its time.
-- whole_us         The whole inference's.
-- previous_run_id  The run before in the series.
-- previous_ordinal  That run's place.
-- previous_us      Its time in that run, and 0 if it was not there. Where a clock was assumed, its cycles at this run's clock.
-- moved_pct        How far it moved here, if that is more than noise. For a layer on the host, beyond the shift that all share.
-- is_step          Whether it stayed there.
-- creep_pct        How far it has crept since its last step, if that is over the threshold.
WITH sessions AS (
    SELECT DISTINCT run_id, timeline, name
    FROM (
        SELECT l.run_id, l.timeline,
               paired_timeline(r.ordinal, l.timeline, l.layer, l.op_family) OVER (PARTITION BY r.model, t.kind, t.includes) AS name
        FROM history_runs r
        JOIN run_timelines t ON t.run_id = r.run_id
        JOIN run_layers l ON l.run_id = t.run_id AND l.timeline = t.timeline
        WHERE r.model IS NOT NULL AND l.parent_layer IS NULL
    )
),
assumed AS (
    SELECT DISTINCT m.run_id, t.timeline FROM run_members m JOIN timelines t ON t.run_id = m.member_id WHERE t.clock_source = 'assumed'
),
wholes AS (
    SELECT r.run_id, r.ordinal, w.timeline, w.shapes, w.median_us AS whole_us, w.samples, w.captures, a.run_id IS NOT NULL AS is_assumed,
           concat_ws(' ', r.model, 'on ' || s.device, CASE WHEN t.includes IS NOT NULL THEN 'by ' || t.flow END, coalesce(n.name, w.timeline)) AS clock
    FROM history_runs r
    JOIN history_levels w ON w.run_id = r.run_id AND w.layer IS NULL
    JOIN run_summary s ON s.run_id = w.run_id AND s.timeline = w.timeline
    JOIN run_timelines t ON t.run_id = w.run_id AND t.timeline = w.timeline
    LEFT JOIN sessions n ON n.run_id = w.run_id AND n.timeline = w.timeline
    LEFT JOIN assumed a ON a.run_id = w.run_id AND a.timeline = w.timeline
    WHERE r.model IS NOT NULL
),
keyed AS (
    SELECT *, concat_ws(' ', clock, paired_shapes(ordinal, shapes) OVER (PARTITION BY clock)) AS series,
           bool_or(is_assumed) OVER (PARTITION BY clock) AS is_in_cycles
    FROM wholes
),
chained AS (
    SELECT *, lag(run_id) OVER own AS previous_run_id, lag(ordinal) OVER own AS previous_ordinal
    FROM keyed
    WINDOW own AS (PARTITION BY series ORDER BY ordinal)
),
-- Layers whose names differ only in a generated number match by their order.
layer_keys AS (
    SELECT run_id, timeline, layer, concat(stem, ' ', number_among(stem) OVER (PARTITION BY run_id, timeline ORDER BY ordinal, layer)) AS layer_key
    FROM run_layers
),
points AS (
    SELECT c.run_id, c.series, c.ordinal, c.timeline, c.shapes, l.layer, k.layer_key, l.median_us, c.whole_us, c.previous_run_id, c.previous_ordinal, l.captures,
           l.level_cycles IS NOT NULL AS counts_cycles,
           CASE WHEN c.is_in_cycles THEN coalesce(l.level_cycles, l.median_us) ELSE l.median_us END AS measure,
           ln(CASE WHEN l.level_cycles IS NULL THEN l.level_us + 0.5 WHEN c.is_in_cycles THEN l.level_cycles ELSE l.level_us END) AS level,
           -- One slow inference could be all that a short capture shows.
           l.samples NOT BETWEEN 1 AND 3 OR l.captures >= 3 AS has_enough
    FROM chained c
    JOIN history_levels l ON l.run_id = c.run_id AND l.timeline = c.timeline AND coalesce(l.shapes, '') = coalesce(c.shapes, '')
    LEFT JOIN layer_keys k ON k.run_id = l.run_id AND k.timeline = l.timeline AND k.layer = l.layer
),
centred AS (
    SELECT *, level - median(level) OVER own AS excess, avg(median_us / nullif(whole_us, 0)) OVER own AS share,
           CASE WHEN lag(ordinal) OVER in_order = previous_ordinal THEN lag(measure) OVER in_order * coalesce(median_us / nullif(measure, 0), 1)
                WHEN previous_ordinal IS NOT NULL THEN 0 END AS previous_us
    FROM points
    WINDOW own AS (PARTITION BY series, layer_key), in_order AS (PARTITION BY series, layer_key ORDER BY ordinal)
),
shifted AS (
    SELECT *, weighted_median(excess, CASE WHEN layer IS NOT NULL THEN least(share, 0.1) END) OVER peers AS shift,
           sum(CASE WHEN layer IS NOT NULL AND share >= 0.005 THEN 1e0 END) OVER peers AS layers
    FROM centred
    WINDOW peers AS (PARTITION BY series, ordinal)
),
-- A layer under 0.5% of the time is not searched. Nor is one of two on a host, which has no peer to go by.
searched AS (
    SELECT *,
           level_change(
               CASE WHEN layer IS NULL THEN level WHEN share < 0.005 THEN NULL WHEN counts_cycles THEN level WHEN layers > 2 THEN level - shift END,
               CASE WHEN NOT counts_cycles AND (layer IS NULL OR NOT has_enough) THEN setting('host_noise_pct')
                    WHEN NOT counts_cycles THEN 100 * sqrt(power(0.05, 2) + power(0.25 * shift, 2) + 0.3 / (median_us + 0.5))
                    WHEN layer IS NULL THEN setting('cycle_noise_pct') ELSE 1
               END * CASE WHEN has_enough THEN 1 ELSE 2 END / sqrt(captures),
               setting('min_change_pct'), CASE WHEN layer IS NULL THEN 1 ELSE 10 * layers END
           ) OVER (PARTITION BY series, layer_key ORDER BY ordinal) AS found
    FROM shifted
)
SELECT run_id, series, ordinal, timeline, shapes, layer, median_us, whole_us, previous_run_id, previous_ordinal, previous_us,
       found['change_pct'] AS moved_pct, found['is_step'] AS is_step, found['creep_pct'] AS creep_pct
FROM searched
