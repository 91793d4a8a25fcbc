-- @title What to do next
WITH found AS (
    SELECT layer, evidence, advice, impact_us, rank, severity
    FROM findings
    WHERE run_id = $run AND (impact_us > 0 OR severity = 'error')
),
actions AS (
    SELECT 0 AS source, rank, severity = 'error' AS is_an_error, layer, concat(layer || ': ', regexp_replace(advice, '^(.*\.) [A-Z].*: at most .*`report whatif`\.', '\1')) AS action,
           evidence AS ground, impact_us AS saved_us
    FROM found
    UNION ALL
    SELECT 1, w.rank, false, w.layer, concat(CASE w.kind WHEN 'roof' THEN 'Speed up ' || w.layer ELSE w.change END, '.'),
           CASE w.kind WHEN 'roof' THEN 'It is slower than its arithmetic and its data would need.' ELSE 'This assumes: ' || w.assumption END, w.saved_us
    FROM whatif w
    LEFT JOIN (SELECT DISTINCT layer FROM found) f ON f.layer = w.layer
    WHERE w.run_id = $run AND f.layer IS NULL
)
SELECT action, layer, ground, saved_us
FROM actions
QUALIFY row_number() OVER (PARTITION BY action ORDER BY source, rank) = 1
ORDER BY CASE WHEN is_an_error THEN rank END, saved_us DESC, source, rank
LIMIT 3
