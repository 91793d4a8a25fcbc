-- @title What runs around it
WITH placed AS (
    SELECT *, row_number() OVER (PARTITION BY timeline ORDER BY ordinal) AS place FROM layer_stats WHERE run_id = $run AND basis <> 'total'
)
SELECT o.timeline, CASE WHEN o.place < p.place THEN 'before' ELSE 'after' END AS side, o.layer, o.op_type, o.device, o.mean_us, o.share_pct
FROM placed p
JOIN placed o ON o.timeline = p.timeline
WHERE p.layer = $layer AND abs(o.place::BIGINT - p.place::BIGINT) BETWEEN 1 AND 2
ORDER BY o.timeline, o.place
