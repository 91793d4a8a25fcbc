-- @title Latency over time
-- @empty No model has two timed runs yet. Tie runs together with `ingest --model NAME`, or `tag RUN model=NAME`.
-- @footnote One chart per model, in order of capture. A red or green point is a change that is more than noise.
SELECT model, ordinal + 1 AS place, run_id, captured_at, tags, median_us, change_pct, step, layers
FROM history
WHERE model IS NOT NULL AND median_us IS NOT NULL
QUALIFY count(*) OVER (PARTITION BY model) > 1
ORDER BY model, place
