-- @title Captures
WITH
-- @include parts/inference_shifts
, numbered AS (
    SELECT i.member_id, i.status, i.change_pct, i.inference + coalesce(shift, 0) AS inference,
           max(shift) OVER (PARTITION BY i.member_id) AS first_on_all
    FROM inference_stats i
    LEFT JOIN shifts ON shifted_run = i.member_id AND shifted_timeline = i.timeline
    WHERE i.run_id = $run
)
SELECT i.member_id, max(i.inference) AS last_inference,
       first_value(i.inference ORDER BY i.status <> 'steady', i.inference < i.first_on_all, abs(i.change_pct), i.inference) AS typical_inference
FROM numbered i
JOIN run_members m ON m.run_id = $run AND m.member_id = i.member_id
GROUP BY i.member_id, m.ordinal
ORDER BY m.ordinal
