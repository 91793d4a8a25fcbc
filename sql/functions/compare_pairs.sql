-- `compare_pairs('base', 'candidate')` says which timed layers of two runs are the same layer.
--
-- timeline      The clock, as `compare_timelines` names it. Layers match only within one.
-- is_candidate  Which run the layer is from.
-- layer         The layer.
-- pair          A key that a layer shares with its counterparts, if it has any.
-- matched_by    `position`, `name`, `timer_id`, `node` or `order`; or `group`, for several layers that
--               together do the same work. NULL if it has no counterpart.
--
-- `src/evidence/counterparts/` has the rules.
WITH nodes AS (
    SELECT m.run_id, n.timeline, n.layer, min(n.node) AS node
    FROM run_members m
    JOIN layer_nodes n ON n.run_id = m.member_id
    GROUP BY m.run_id, n.timeline, n.layer
),
-- Where the inputs vary, a layer's shapes say only which input came first.
clocks AS (
    SELECT is_candidate, run_id, own_timeline, timeline,
           max(count(*)) OVER (PARTITION BY timeline) > 1 OR setting('ignore_shapes') <> 0 AS do_inputs_vary
    FROM compare_series($base, $candidate)
    GROUP BY is_candidate, run_id, own_timeline, timeline
),
keyed AS (
    SELECT r.is_candidate, r.timeline, l.layer,
           paired_layer(r.is_candidate, l.is_named, l.model_nodes IS NOT NULL, l.timer_id, l.layer, l.stem, l.op_family,
                        CASE WHEN NOT r.do_inputs_vary THEN l.shapes END, CASE WHEN l.model_nodes IS NULL THEN n.node END, l.origins, l.block, l.device)
               OVER (PARTITION BY r.timeline ORDER BY r.is_candidate, l.ordinal, l.layer) AS match_key
    FROM clocks r
    JOIN layer_stats s ON s.run_id = r.run_id AND s.timeline = r.own_timeline
    JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
    LEFT JOIN nodes n ON n.run_id = s.run_id AND n.timeline = s.timeline AND n.layer = s.layer
)
SELECT timeline, is_candidate, layer,
       concat_ws(' ', timeline, coalesce(match_key, concat_ws(' ', is_candidate, layer))) AS pair,
       split_part(match_key, ' ', 1) AS matched_by
FROM keyed
