-- @title Captures
SELECT i.member_id, max(i.inference) AS last_inference,
       first_value(i.inference ORDER BY i.status <> 'steady', abs(i.change_pct), i.inference) AS typical_inference
FROM inference_stats i
JOIN run_members m ON m.run_id = $run AND m.member_id = i.member_id
WHERE i.run_id = $run
GROUP BY i.member_id, m.ordinal
ORDER BY m.ordinal
