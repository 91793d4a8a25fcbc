-- `compare_properties('base', 'candidate')` lists what differs between two runs apart from their times.
--
-- key        A tag, a header field, a compiler setting or version, or a fact about the run.
-- base       Its value in the base; several, if the members of a merged run disagree.
-- candidate  Its value in the candidate.
-- warning    Why the difference can move times by itself. An assumed clock and failed inferences get a
--            row even if both runs have them.
WITH
-- @include parts/sides
, members AS (
    SELECT r.is_candidate, m.member_id
    FROM runs_compared r
    JOIN run_members m ON m.run_id = r.run_id
),
facts AS (
    SELECT m.is_candidate, p.key, p.value
    FROM members m
    JOIN run_properties p ON p.run_id = m.member_id
    WHERE p.origin NOT IN ('tag', 'result') AND p.key NOT IN ('date', 'time_created', 'device', 'clock_freq_MHz')
    UNION ALL
    SELECT r.is_candidate, p.key, p.value
    FROM runs_compared r
    JOIN run_properties p ON p.run_id = r.run_id
    WHERE p.origin = 'tag'
    UNION ALL
    SELECT r.is_candidate, k.key, CASE k.key WHEN 'model' THEN u.model ELSE u.device END
    FROM runs_compared r
    JOIN runs u ON u.run_id = r.run_id
    CROSS JOIN (VALUES ('model'), ('device')) AS k(key)
    UNION ALL
    SELECT m.is_candidate, k.key,
           CASE k.key WHEN 'timelines' THEN t.timeline WHEN 'clock_mhz' THEN t.clock_mhz::TEXT ELSE t.clock_source END
    FROM members m
    JOIN timelines t ON t.run_id = m.member_id
    CROSS JOIN (VALUES ('timelines'), ('clock_mhz'), ('clock_source')) AS k(key)
    UNION ALL
    SELECT m.is_candidate, 'counters', c.source
    FROM members m
    JOIN (SELECT DISTINCT run_id, source FROM layer_counters) c ON c.run_id = m.member_id
    UNION ALL
    SELECT r.is_candidate, 'failed_inferences', concat(s.incomplete_inferences, ' of ', s.total_inferences, ' on ', s.timeline)
    FROM runs_compared r
    JOIN run_summary s ON s.run_id = r.run_id
    WHERE s.incomplete_inferences > 0
      AND r.is_candidate IN (SELECT m.is_candidate FROM members m JOIN ingest_notes n ON n.run_id = m.member_id WHERE n.code = 'inferences_incomplete')
),
per_side AS (
    SELECT is_candidate, key, string_agg(value, ', ' ORDER BY value)::TEXT AS value
    FROM (SELECT DISTINCT * FROM facts WHERE value IS NOT NULL)
    GROUP BY is_candidate, key
),
side_by_side AS (
    SELECT key, max(value) FILTER (WHERE NOT is_candidate) AS base, max(value) FILTER (WHERE is_candidate) AS candidate
    FROM per_side
    GROUP BY key
)
SELECT key, base, candidate,
       CASE
           WHEN key = 'clock_source' AND concat(base, candidate) LIKE '%assumed%'
               THEN 'A clock was assumed, so cycles are compared, and a change of clock cannot show. Ingest with --frequency.'
           WHEN key = 'clock_mhz' AND base <> candidate AND NOT bool_or(key = 'clock_source' AND concat(base, candidate) LIKE '%assumed%') OVER ()
               THEN 'The clocks differ, which moves every NPU time even if no cycle count changed.'
           WHEN key = 'device' AND base <> candidate THEN 'The devices differ.'
           WHEN key = 'failed_inferences' THEN 'Some inferences did not run to the end, and the comparison leaves them out.'
           WHEN key = 'intra_op_threads' AND base <> candidate THEN 'The numbers of threads differ.'
           WHEN key = 'power_mode' THEN 'The power modes differ, which can change speed twofold.'
           WHEN key IN ('counters', 'timelines') OR key LIKE '%profiling%' THEN 'The instrumentation differs, and it costs time.'
       END AS warning
FROM side_by_side
WHERE (base IS DISTINCT FROM candidate) OR key = 'failed_inferences' OR (key = 'clock_source' AND base LIKE '%assumed%')
ORDER BY warning IS NULL, key
