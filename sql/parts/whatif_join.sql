-- The rows of `whatif` for a model that is cut into several NPU calls. A call costs no more around its
-- work than the shortest call takes in all.
--
-- @needs ort_events
UNION ALL
SELECT c.run_id, c.timeline, 'join', concat('Join the ', c.calls, ' NPU subgraphs'), f.layer,
       coalesce(f.mean_us, 0) + (c.calls - 1) * coalesce(b.mean_us / c.calls, c.least_us),
       concat('The CPU nodes between them (', duration(coalesce(f.mean_us, 0)), ') add nothing to the NPU''s time, and each call but one saves ',
              CASE WHEN b.mean_us IS NULL THEN concat('as much as the shortest takes (', duration(c.least_us), ').')
                   ELSE concat('its overhead on the host (', duration(b.mean_us / c.calls), ').') END)
FROM (
    SELECT t.run_id, t.timeline, sum(n.layers) AS calls, min(n.least_us) AS least_us
    FROM main_timelines t
    JOIN by_type n ON n.run_id = t.run_id AND n.timeline = t.timeline
    WHERE t.spans_inference AND t.device IS NULL AND n.device = 'NPU'
    GROUP BY t.run_id, t.timeline
) c
LEFT JOIN (
    SELECT run_id, sum(mean_us) AS mean_us, first_value(node ORDER BY mean_us DESC, ordinal) AS layer FROM fallbacks WHERE splits_npu GROUP BY run_id
) f ON f.run_id = c.run_id
LEFT JOIN breakdown b ON b.run_id = c.run_id AND b.part = 'host overhead'
WHERE c.calls > 1
