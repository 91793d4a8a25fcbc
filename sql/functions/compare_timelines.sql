-- `compare_timelines('base', 'candidate')` says which timelines of two runs are the same one. Sessions
-- pair by their layers, since their numbers follow the order in which they happened to start. Timelines that
-- include different things are never the same one.
--
-- is_candidate   Which run the timeline is from.
-- run_id         That run.
-- own_timeline   Its name there.
-- timeline       Its name in the comparison, which is the base's if it has a counterpart.
-- is_shared      Whether it has one.
-- counts_cycles  Whether both runs timed it in NPU cycles.
-- clock_mhz      If a run's clock was only assumed, the one clock that turns both runs' cycles into time.
-- timeline_kind  What it times, as in `run_timelines`.
-- spans_inference  Whether its inferences are whole in both runs.
-- is_left_over   True if it has no counterpart, though the other run has a timeline that includes the same.
WITH
-- @include parts/sides
, paired AS (
    SELECT r.is_candidate, r.run_id, l.timeline AS own_timeline,
           paired_timeline(r.is_candidate::BIGINT, l.timeline, l.layer, l.op_family) OVER (PARTITION BY t.kind, t.includes) AS timeline
    FROM runs_compared r
    JOIN run_timelines t ON t.run_id = r.run_id
    JOIN run_layers l ON l.run_id = t.run_id AND l.timeline = t.timeline
    WHERE l.parent_layer IS NULL
),
clocks AS (
    SELECT r.is_candidate, r.run_id, renamed(t.timeline, m.renamed_timelines) AS own_timeline, t.clock_mhz, t.clock_source = 'assumed' AS is_assumed,
           k.kind, k.spans_inference, coalesce(k.includes, '') AS includes
    FROM runs_compared r
    JOIN run_members m ON m.run_id = r.run_id
    JOIN timelines t ON t.run_id = m.member_id
    JOIN run_timelines k ON k.run_id = m.run_id AND k.timeline = renamed(t.timeline, m.renamed_timelines)
),
named AS (
    SELECT * EXCLUDE (timeline),
           CASE WHEN min(includes) OVER alike = max(includes) OVER alike THEN timeline ELSE concat(timeline, ' of ', run_id) END AS timeline
    FROM (
        SELECT c.*, coalesce(p.timeline, c.own_timeline) AS timeline
        FROM clocks c
        LEFT JOIN (SELECT DISTINCT * FROM paired) p ON p.is_candidate = c.is_candidate AND p.own_timeline = c.own_timeline
    )
    WINDOW alike AS (PARTITION BY timeline)
)
SELECT DISTINCT is_candidate, run_id, own_timeline, timeline,
       bool_or(is_candidate) OVER pair AND NOT bool_and(is_candidate) OVER pair AS is_shared,
       bool_and(clock_mhz IS NOT NULL) OVER pair AS counts_cycles,
       CASE WHEN bool_or(is_assumed) OVER pair
           THEN coalesce(max(CASE WHEN NOT is_assumed THEN clock_mhz END) OVER pair, max(clock_mhz) OVER pair)
       END AS clock_mhz,
       kind AS timeline_kind, bool_and(spans_inference) OVER pair AS spans_inference,
       includes <> '' AND bool_or(is_candidate) OVER pair = bool_and(is_candidate) OVER pair
           AND bool_or(is_candidate) OVER (PARTITION BY includes) <> bool_and(is_candidate) OVER (PARTITION BY includes) AS is_left_over
FROM named
WINDOW pair AS (PARTITION BY timeline)
