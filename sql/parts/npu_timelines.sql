-- The timelines of `$run` that time an NPU's own layers. A framework's profile has only the calls that hold them.
npu_timelines AS (
    SELECT timeline AS npu_timeline, kind = 'npu' AS is_all_npu
    FROM run_timelines
    WHERE run_id = $run
    QUALIFY kind = 'npu' OR (flow <> 'onnxruntime' AND NOT bool_or(kind = 'npu') OVER ())
)
