-- @title Latency over time
-- @empty No model has two timed runs yet. Tie runs together with `ingest --model NAME`, or `tag RUN model=NAME`.
-- @footnote One chart per model and reported device, in order of capture. A red or green point is a step to a new level, or a jump that no noise could explain, and leads to its comparison.
SELECT concat_ws(' on ', h.model, device) AS series, row_number() OVER (PARTITION BY h.model, device ORDER BY ordinal) AS place,
       run_id, captured_at, tags, median_us, change_pct, verdict, is_step, changed_layers, creep_pct, previous_run_id
FROM history h
WHERE h.model IS NOT NULL AND median_us IS NOT NULL
QUALIFY count(*) OVER (PARTITION BY h.model, device) > 1
ORDER BY 1, 2
