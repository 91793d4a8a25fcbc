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
-- previous_run_id  The run before it with the same model and main timeline.
-- change_pct       How much slower it is than that run.
-- step             `slower` or `faster`, when `compare_total` would say so.
-- layers           For a step, the layers behind it: up to three, matched by name.
-- ordinal          The run's place in its model's history, from 0.
WITH standing AS (
    SELECT r.run_id, r.model, r.captured_at, r.ingested_at, coalesce(r.captured_at, r.ingested_at) AS placed_at,
           t.timeline, t.inferences, t.median_us
    FROM runs r
    LEFT JOIN main_timelines t ON t.run_id = r.run_id
    WHERE r.run_id IN (SELECT run_id FROM run_members)
      AND r.run_id NOT IN (SELECT member_id FROM run_members WHERE member_id <> run_id)
),
chained AS (
    SELECT *,
           CASE WHEN model IS NOT NULL AND median_us IS NOT NULL THEN
               lag(run_id) OVER (PARTITION BY model, timeline, median_us IS NULL ORDER BY placed_at, ingested_at)
           END AS previous_run_id,
           row_number() OVER (PARTITION BY model ORDER BY placed_at, ingested_at)::BIGINT - 1 AS ordinal
    FROM standing
),
links AS (
    SELECT c.run_id AS item, c.timeline, s.is_candidate, CASE WHEN s.is_candidate THEN c.run_id ELSE c.previous_run_id END AS run_id
    FROM chained c CROSS JOIN (VALUES (false), (true)) AS s(is_candidate)
    WHERE c.previous_run_id IS NOT NULL
),
samples AS (
    SELECT l.item AS family, l.item, l.is_candidate, i.duration_ns AS ns
    FROM links l
    JOIN steady_inferences i ON i.run_id = l.run_id AND i.timeline = l.timeline
),
-- @include parts/rank_test
, layer_changes AS (
    SELECT l.item, s.timeline, s.layer, max(s.device) AS device,
           sum(CASE WHEN l.is_candidate THEN s.median_us ELSE -s.median_us END) AS change_us
    FROM links l
    JOIN layer_stats s ON s.run_id = l.run_id
    GROUP BY l.item, s.timeline, s.layer
    -- The host's NPU call only repeats the NPU's own layers.
    QUALIFY NOT (s.timeline LIKE 'host%' AND max(s.device) = 'NPU' AND bool_or(s.timeline LIKE 'npu%') OVER (PARTITION BY l.item))
),
causes AS (
    SELECT t.item, t.change_pct, t.has_moved, t.candidate_us > t.base_us AS is_slower, c.change_us,
           CASE WHEN t.has_moved AND c.change_us / nullif(t.candidate_us - t.base_us, 0) >= 0.1
               THEN concat(c.layer, CASE WHEN c.change_us > 0 THEN ' +' ELSE ' ' END, duration(c.change_us))
           END AS cause
    FROM tested t
    LEFT JOIN layer_changes c ON c.item = t.item
    QUALIFY row_number() OVER (PARTITION BY t.item ORDER BY c.change_us * (t.candidate_us - t.base_us) DESC, c.layer) <= 3
),
steps AS (
    SELECT item, change_pct, CASE WHEN has_moved THEN CASE WHEN is_slower THEN 'slower' ELSE 'faster' END END AS step,
           string_agg(cause, ', ' ORDER BY abs(change_us) DESC, cause)::TEXT AS layers
    FROM causes
    GROUP BY item, change_pct, has_moved, is_slower
)
SELECT c.run_id, c.model, c.captured_at, g.tags, c.timeline, c.inferences, c.median_us, c.previous_run_id,
       s.change_pct, s.step, s.layers, c.ordinal
FROM chained c
LEFT JOIN steps s ON s.item = c.run_id
LEFT JOIN run_tags g ON g.run_id = c.run_id
