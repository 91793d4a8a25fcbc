-- Each model's latency over its runs, in order of capture. The members of a merged run are left
-- out, so four passes count once.
--
-- run_id           The run.
-- model            Its model. Runs with none are not compared with each other.
-- captured_at      When it was captured, if its files say. Otherwise it is placed by its ingest.
-- tags             Its tags.
-- timeline         Its main timeline.
-- inferences       The steady inferences on it.
-- median_us        Their median length.
-- previous_run_id  The last run before it with the same model, the same reported device and a timeline in common.
-- compared_on      The timeline of the change: the host's if both have one, and otherwise the NPU's.
--                  Of several, one that became slower comes first, and then the largest change.
-- change_pct       How much slower it is than that run.
-- verdict          `slower` or `faster`, when `compare_total` would say so.
-- changed_layers   For a step, the layers behind it: up to three, matched by name.
-- ordinal          The run's place in its model's history, from 0.
-- device           The device that a benchmark reported. Each has a series of its own.
WITH standing AS (
    SELECT r.run_id, r.model, r.captured_at, r.ingested_at, coalesce(r.captured_at, r.ingested_at) AS placed_at,
           t.timeline, t.inferences, t.median_us, t.device
    FROM runs r
    LEFT JOIN main_timelines t ON t.run_id = r.run_id
    WHERE r.run_id IN (SELECT run_id FROM run_members)
      AND r.run_id NOT IN (SELECT member_id FROM run_members WHERE member_id <> run_id)
),
in_order AS (
    SELECT *, row_number() OVER (PARTITION BY model ORDER BY placed_at, ingested_at)::BIGINT - 1 AS ordinal
    FROM standing
),
chained AS (
    SELECT p.run_id, s.timeline, lag(p.run_id) OVER own AS previous_run_id, lag(p.ordinal) OVER own AS previous_ordinal
    FROM in_order p
    JOIN run_summary s ON s.run_id = p.run_id
    WHERE p.model IS NOT NULL AND s.median_us IS NOT NULL
    WINDOW own AS (PARTITION BY p.model, s.device, s.timeline ORDER BY p.ordinal)
),
pairs AS (
    SELECT run_id, timeline, previous_run_id, concat_ws(' ', timeline, run_id) AS item
    FROM chained
    WHERE previous_run_id IS NOT NULL
    QUALIFY rank() OVER (PARTITION BY run_id ORDER BY previous_ordinal DESC, timeline LIKE 'host%' DESC) = 1
),
links AS (
    SELECT p.item, p.timeline, s.is_candidate, CASE WHEN s.is_candidate THEN p.run_id ELSE p.previous_run_id END AS run_id
    FROM pairs p CROSS JOIN (VALUES (false), (true)) AS s(is_candidate)
),
samples AS (
    SELECT 'step ' || l.item AS family, l.item, l.is_candidate, true AS is_sample, i.duration_ns AS ns
    FROM links l
    JOIN steady_inferences i ON i.run_id = l.run_id AND i.timeline = l.timeline
    UNION ALL
    SELECT 'step ' || l.item, l.item, l.is_candidate, false, t.median_ns
    FROM links l
    JOIN run_members m ON m.run_id = l.run_id
    JOIN reported_times t ON t.run_id = m.member_id AND t.timeline = l.timeline
    WHERE t.median_ns IS NOT NULL
),
-- @include parts/rank_test
, layer_changes AS (
    SELECT l.item, s.timeline, s.layer, max(s.device) AS device,
           sum(CASE WHEN l.is_candidate THEN 1 ELSE -1 END * coalesce(s.median_us, s.mean_us)) AS change_us
    FROM links l
    JOIN layer_stats s ON s.run_id = l.run_id
    WHERE s.timeline = l.timeline OR l.timeline LIKE 'host%'
    GROUP BY l.item, s.timeline, s.layer
    -- The host's NPU call only repeats the NPU's own layers.
    QUALIFY NOT (s.timeline LIKE 'host%' AND max(s.device) = 'NPU' AND bool_or(s.timeline LIKE 'npu%') OVER (PARTITION BY l.item))
),
causes AS (
    SELECT t.item, t.change_pct, t.candidate_us - t.base_us AS total_change_us, t.has_moved, t.candidate_us > t.base_us AS is_slower, c.change_us,
           CASE WHEN t.has_moved AND c.change_us / nullif(t.candidate_us - t.base_us, 0) >= 0.1
               THEN concat(c.layer, CASE WHEN c.change_us > 0 THEN ' +' ELSE ' ' END, duration(c.change_us))
           END AS cause
    FROM tested t
    LEFT JOIN layer_changes c ON c.item = t.item
    QUALIFY row_number() OVER (PARTITION BY t.item ORDER BY c.change_us * (t.candidate_us - t.base_us) DESC, c.layer) <= 3
),
steps AS (
    SELECT item, change_pct, total_change_us, CASE WHEN has_moved THEN CASE WHEN is_slower THEN 'slower' ELSE 'faster' END END AS verdict,
           string_agg(cause, ', ' ORDER BY abs(change_us) DESC, cause)::TEXT AS changed_layers
    FROM causes
    GROUP BY item, change_pct, total_change_us, has_moved, is_slower
),
changes AS (
    SELECT p.run_id, p.previous_run_id, p.timeline AS compared_on, s.change_pct, s.verdict, s.changed_layers
    FROM pairs p
    JOIN steps s ON s.item = p.item
    QUALIFY row_number() OVER (PARTITION BY p.run_id ORDER BY s.verdict DESC NULLS LAST, abs(s.total_change_us) DESC, p.timeline) = 1
)
SELECT p.run_id, p.model, p.captured_at, g.tags, p.timeline, p.inferences, p.median_us, c.previous_run_id, c.compared_on,
       c.change_pct, c.verdict, c.changed_layers, p.ordinal, p.device
FROM in_order p
LEFT JOIN changes c ON c.run_id = p.run_id
LEFT JOIN run_tags g ON g.run_id = p.run_id
