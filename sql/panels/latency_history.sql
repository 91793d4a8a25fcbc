-- @title Latency over time
-- @empty No model has two timed runs yet. Tie runs together with `ingest --model NAME`, or `tag RUN model=NAME`.
-- @footnote One chart per model, reported device and set of input shapes, in order of capture. A red or green point is a step to a new level, or a jump that no noise could explain, and leads to its comparison.
WITH inputs AS (
    SELECT run_id, timeline, string_agg(regexp_replace(shapes, '\w+\[', '[', 'g'), '; ' ORDER BY shapes) AS inputs
    FROM shape_stats
    GROUP BY run_id, timeline
),
placed AS (
    SELECT h.*, concat(h.model, ' on ' || device, CASE WHEN min(inputs) OVER own <> max(inputs) OVER own THEN ' for ' || inputs END) AS series
    FROM history h
    LEFT JOIN inputs i ON i.run_id = h.run_id AND i.timeline = h.timeline
    WHERE h.model IS NOT NULL AND median_us IS NOT NULL
    WINDOW own AS (PARTITION BY h.model, device)
)
SELECT series, row_number() OVER (PARTITION BY series ORDER BY ordinal) AS place,
       run_id, captured_at, tags, median_us, change_pct, verdict, is_step, changed_layers, creep_pct, previous_run_id
FROM placed
QUALIFY count(*) OVER (PARTITION BY series) > 1
ORDER BY 1, 2
