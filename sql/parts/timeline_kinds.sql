-- What each timeline of a comparison times, as a common table expression. A GPU's own part counts as an NPU's does.
kinds AS (
    SELECT DISTINCT timeline AS kind_of, timeline_kind IN ('npu', 'gpu') AND NOT spans_inference AS is_npu_part, spans_inference
    FROM compare_timelines($base, $candidate)
)
