-- `compare_pairs('base', 'candidate')` says which timed layers of two runs are the same layer.
--
-- timeline      The clock, as `compare_timelines` names it. Layers match only within one.
-- is_candidate  Which run the layer is from.
-- layer         The layer.
-- pair          A key that a layer shares with its counterpart, if it has one.
-- matched_by    `position`, `name`, `timer_id`, `node` or `order`. NULL if it has no counterpart.
--
-- Each step gives the layers that are still unmatched a key, and keeps the keys that both runs have.
-- Position comes first, because generated names move between nodes. But where shapes are not known,
-- it yields to a name that both runs have at different positions. A name that ONNX Runtime numbered never counts.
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
timed AS (
    SELECT r.is_candidate, r.timeline, l.layer, l.op_family, CASE WHEN NOT r.do_inputs_vary THEN l.shapes END AS shapes,
           l.is_named, l.timer_id, n.node, bool_or(l.stem <> l.layer) OVER (PARTITION BY r.timeline, l.stem) AS is_generated,
           row_number() OVER (PARTITION BY r.is_candidate, r.timeline ORDER BY l.ordinal) AS position
    FROM clocks r
    JOIN layer_stats s ON s.run_id = r.run_id AND s.timeline = r.own_timeline
    JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
    LEFT JOIN nodes n ON n.run_id = s.run_id AND n.timeline = s.timeline AND n.layer = s.layer
),
twins AS (
    SELECT *,
           count(op_family) OVER (PARTITION BY timeline, position, op_family, shapes) = 2 AS has_twin_in_place,
           count(timer_id) OVER (PARTITION BY timeline, timer_id) = 2 AS has_twin_id,
           shapes IS NULL AND NOT is_generated AND min(position) OVER (PARTITION BY timeline, layer) <> max(position) OVER (PARTITION BY timeline, layer) AS has_moved
    FROM timed
),
by_position AS (
    SELECT *,
           CASE WHEN bool_and(has_twin_in_place AND NOT has_moved) OVER (PARTITION BY timeline) THEN concat('position ', position) END AS position_key,
           bool_and(has_twin_id) OVER (PARTITION BY timeline) AS has_same_ids
    FROM twins
),
by_name AS (
    SELECT *,
           coalesce(position_key, CASE WHEN count(*) OVER (PARTITION BY timeline, layer, is_named) = 2 AND (is_named OR timer_id IS NULL) AND NOT is_generated
                                       THEN 'name ' || layer END) AS name_key
    FROM by_position
),
-- A bare id means nothing by itself, so it counts only if both runs recorded the same ids.
by_id AS (
    SELECT *,
           coalesce(name_key, CASE WHEN has_same_ids AND count(name_key) OVER (PARTITION BY timeline, timer_id) = 0
                                        AND NOT bool_and(is_named) OVER (PARTITION BY timeline, timer_id)
                                   THEN concat('timer_id ', timer_id) END) AS id_key
    FROM by_name
),
node_places AS (
    SELECT *, row_number() OVER (PARTITION BY timeline, id_key, node, op_family, is_candidate ORDER BY position) AS node_place
    FROM by_id
),
by_node AS (
    SELECT *,
           coalesce(id_key, CASE WHEN count(node) OVER (PARTITION BY timeline, id_key, node, op_family, node_place) = 2 AND NOT is_generated
                                 THEN concat_ws(' ', 'node', node_place, op_family, node) END) AS node_key
    FROM node_places
),
-- With no shapes, order means little unless both runs have as many such layers left.
order_places AS (
    SELECT *,
           row_number() OVER (PARTITION BY timeline, node_key, op_family, shapes, is_candidate ORDER BY position) AS order_place,
           sum(CASE WHEN is_candidate THEN 1 ELSE -1 END) OVER (PARTITION BY timeline, node_key, op_family, shapes) AS surplus
    FROM by_node
),
by_order AS (
    SELECT *,
           coalesce(node_key, CASE WHEN count(op_family) OVER (PARTITION BY timeline, node_key, op_family, shapes, order_place) = 2
                                        AND (shapes IS NOT NULL OR surplus = 0)
                                   THEN concat_ws(' ', 'order', order_place, op_family, shapes) END) AS match_key
    FROM order_places
)
SELECT timeline, is_candidate, layer,
       concat_ws(' ', timeline, coalesce(match_key, concat_ws(' ', is_candidate, layer))) AS pair,
       split_part(match_key, ' ', 1) AS matched_by
FROM by_order
