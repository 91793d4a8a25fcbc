-- The notes from ingest that mean that something is missing, once each. A wrapped ring loses only
-- what a longer capture would have added.
SELECT m.run_id, CASE WHEN n.code = 'ring_wrapped' THEN 'info' ELSE n.severity END AS severity, 'data_lost' AS code, NULL::TEXT AS layer,
       concat(n.file || ': ', rtrim(n.message, '.'), '.') AS evidence,
       concat(upper(left(n.remedy, 1)), substr(n.remedy, 2), '.') AS advice,
       NULL::DOUBLE AS impact_us
FROM run_members m
JOIN ingest_notes n ON n.run_id = m.member_id
WHERE n.severity = 'error' OR n.code IN (
    'no_timers', 'timers_empty', 'layers_untimed', 'ring_wrapped', 'event_cap', 'file_cut_off', 'rows_excerpt', 'inferences_incomplete',
    'no_complete_inference', 'trace_empty', 'trace_cut_off', 'trace_overrun', 'counters_unaligned', 'script_missing', 'events_unnamed',
    'pdi_unrecorded', 'trace_file_missing', 'counters_incomplete', 'total_mismatch'
)
QUALIFY row_number() OVER (PARTITION BY m.run_id, n.code ORDER BY m.ordinal, n.file) = 1
