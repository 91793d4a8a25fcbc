-- `compare_damage('base', 'candidate')` lists what makes a run unfit for a verdict: it was cut short, lost
-- times, or has inferences that failed.
--
-- run_id  The capture.
-- code    The note's code, or `run_failed`.
-- damage  What is wrong, and what to do.
--
-- A wrapped ring is no damage, since it loses only the start. Nor is a broken file of names or counters.
WITH members AS (
    SELECT DISTINCT member_id FROM run_members WHERE run_id IN ($base, $candidate)
),
notes AS (
    SELECT n.*, f.format IS NULL OR coalesce(
        f.gives_times,
        -- Store format 1 did not record it.
        regexp_like(f.format, '^(record_timer_ts|onnxruntime_profile|openvino_.*|intel_npu_tasks_.*|vtune_(report|summary_.*))$')
    ) AS concerns_times
    FROM members m
    JOIN ingest_notes n ON n.run_id = m.member_id
    LEFT JOIN source_files f ON f.run_id = n.run_id AND f.path = n.file
)
SELECT run_id, code, concat(run_id, ' is damaged: ', file || ': ', rtrim(message, '.'), '; ', remedy) AS damage
FROM notes
WHERE concerns_times
  AND (severity = 'error' OR code IN (
      'file_cut_off', 'rows_excerpt', 'event_cap', 'inferences_incomplete', 'inferences_undecided', 'no_complete_inference', 'total_mismatch', 'counters_incomplete', 'timers_empty'
  ))
UNION ALL
SELECT run_id, code, concat(run_id, ' may mix input shapes, which were not recorded when it was ingested; ingest it again with --replace')
FROM notes
WHERE code = 'shapes_vary' AND setting('ignore_shapes') = 0 AND run_id NOT IN (SELECT run_id FROM stored_files WHERE table_name = 'layer_shapes')
UNION ALL
SELECT t.run_id, 'run_failed', concat('the benchmark failed in ', t.run_id, '; `vaisql report findings --run ', t.run_id, '` has its error')
FROM members m
JOIN reported_times t ON t.run_id = m.member_id
WHERE t.error IS NOT NULL
