-- @title Gate
SELECT g.outcome, g.reason, d.has_failed
FROM compare_gate($base, $candidate) g
CROSS JOIN (SELECT bool_or(code = 'run_failed') AS has_failed FROM compare_damage($base, $candidate)) d
WHERE g.gate = 'layers'
