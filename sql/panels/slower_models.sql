-- @title Models that got slower
-- @keep run_id
-- @hide previous_run_id
-- @empty None. In every model that has a history, the last step was no slowdown and nothing creeps up.
-- @footnote A model is listed if its last step or its latest run is slower, or if it has crept up since. The run leads to the comparison with the one before it.
WITH placed AS (
    SELECT *, first_value(median_us) OVER newest AS latest_us, first_value(creep_pct) OVER newest AS latest_creep_pct,
           verdict IS NOT NULL AND (is_step OR row_number() OVER newest = 1) AS has_moved
    FROM history
    WHERE model IS NOT NULL AND median_us IS NOT NULL
    WINDOW newest AS (PARTITION BY model, device ORDER BY ordinal DESC)
),
last_moves AS (
    SELECT *, has_moved AND verdict = 'slower' AS is_slower
    FROM placed
    QUALIFY row_number() OVER (PARTITION BY model, device ORDER BY has_moved DESC, ordinal DESC) = 1
)
SELECT model, device, run_id, captured_at, CASE WHEN is_slower THEN 'slower' ELSE 'creeping' END AS verdict, CASE WHEN is_slower THEN step_pct END AS step_pct,
       latest_creep_pct AS creep_pct, latest_us, CASE WHEN is_slower THEN changed_layers END AS changed_layers, previous_run_id
FROM last_moves
WHERE is_slower OR latest_creep_pct > 0
ORDER BY 6 DESC NULLS LAST, 7 DESC, model, device
