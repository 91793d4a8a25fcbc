-- What each timeline of a comparison times, as a common table expression.
kinds AS (
    SELECT DISTINCT timeline AS kind_of, timeline_kind = 'npu' AND NOT spans_inference AS is_npu_part, spans_inference
    FROM compare_timelines($base, $candidate)
)
