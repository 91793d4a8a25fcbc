-- The two runs of a comparison, as a common table expression. They may be one run.
runs_compared(is_candidate, run_id) AS (
    VALUES (false, $base), (true, $candidate)
)
