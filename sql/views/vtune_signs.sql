-- What a VTune run's settings, messages and tables show about why its GPU or NPU view is empty. The
-- findings are drawn from this.
--
-- run_id              The capture.
-- wants_gpu           It is an analysis of the GPU.
-- wants_npu           It is an analysis of the NPU.
-- lacks_permission    VTune may not read the GPU's counters.
-- lacks_gpu           There is no GPU that VTune supports.
-- lacks_library       The Metrics Discovery library is missing or too old.
-- has_tracing_off     GPU APIs were not traced.
-- outside_target      `system-wide` or `container`, if VTune did not start the program itself or attach to it.
-- has_no_kernels      A table of all GPU kernels has none.
-- has_no_npu_work     The summary of an NPU analysis has no inference.
-- was_never_resumed   The collection was paused and never resumed.
-- is_too_short        VTune says that the program ended too soon.
-- error               An error of VTune's that none of these explains.
--
-- `l0GPUDevicesAvailable` and `l0VPUDevicesAvailable` are no signs, nor is any other value of
-- `isGpuBusynessAvailable`: a healthy run has them too.
--
-- @compute once
WITH facts AS (
    SELECT run_id, metric AS key, coalesce(text, '') AS value FROM vtune_metrics WHERE row_id IS NULL
    UNION ALL
    SELECT run_id, 'message', message FROM vtune_messages
    UNION ALL
    SELECT run_id, 'table', coalesce(title, grouped_by) FROM vtune_tables
    UNION ALL
    SELECT run_id, 'metric', metric FROM vtune_metrics WHERE row_id IS NULL
    UNION ALL
    SELECT t.run_id, CASE t.grouped_by WHEN 'Computing Task (NPU)' THEN 'npu task' ELSE 'kernel' END, r.name
    FROM vtune_tables t
    JOIN vtune_rows r ON r.run_id = t.run_id AND r.table_id = t.table_id
    WHERE t.grouped_by LIKE '%Computing Task%' AND r.name <> '[Outside any task]'
),
gathered AS (
    SELECT run_id,
           max(value) FILTER (WHERE key = 'at') AS analysis,
           max(value) FILTER (WHERE key IN ('launch_app.app_to_launch', 'Application Command Line')) AS application,
           max(value) FILTER (WHERE key = 'targetType') AS target_type,
           max(value) FILTER (WHERE key = 'areGpuHardwareMetricsAvailableList') AS gpu_metrics,
           max(value) FILTER (WHERE key = 'isGpuBusynessAvailable') AS busyness,
           max(value) FILTER (WHERE key = 'collectGpuOpenCl') AS tracing,
           coalesce(string_agg(value, ' ') FILTER (WHERE key = 'message'), '')::TEXT AS said,
           min(value) FILTER (WHERE key = 'message' AND value LIKE 'Error:%') AS error,
           bool_or(key IN ('table', 'metric') AND regexp_like(value, '^(Hottest )?GPU (Time|Computing)|^(Source )?Computing Task$')) AS shows_gpu,
           bool_or(key = 'table' AND value IN ('Hottest GPU Computing Tasks', 'Computing Task', 'Source Computing Task')) AS lists_kernels,
           bool_or(key = 'kernel') AS has_kernels,
           bool_or(key IN ('table', 'metric') AND regexp_like(value, '^NPU |\(NPU\)')) AS shows_npu,
           bool_or(key = 'metric' AND value = 'Elapsed Time') AS has_summary,
           bool_or(key = 'npu task' AND value = 'zeAppendGraphExecute') AS has_npu_work
    FROM facts
    GROUP BY run_id
),
signs AS (
    SELECT run_id,
           (shows_gpu OR regexp_like(analysis, '^(g|xpu)')) IS TRUE AS wants_gpu,
           (shows_npu OR analysis LIKE 'npu%') IS TRUE AS wants_npu,
           (gpu_metrics LIKE '%InsufficientPermissions%' OR said LIKE '%Cannot collect GPU hardware metrics%lack of permissions%') IS TRUE AS lacks_permission,
           (gpu_metrics IS NULL AND busyness = 'unsupportedHardware') IS TRUE AS lacks_gpu,
           regexp_like(said, 'Cannot collect GPU hardware metrics.*lib(igd)?md\.so') AS lacks_library,
           (tracing NOT LIKE '%true%') IS TRUE AS has_tracing_off,
           CASE WHEN target_type NOT LIKE '%launch%' AND target_type NOT LIKE '%attach%' THEN 'system-wide'
                WHEN regexp_like(application, '^"?(sudo +)?([^ ]*[/\\])?(docker|podman|nerdctl|kubectl)(-compose|\.exe)?("| |$)') THEN 'container'
           END AS outside_target,
           lists_kernels AND NOT has_kernels AS has_no_kernels,
           (has_summary OR shows_npu) AND NOT has_npu_work AS has_no_npu_work,
           said LIKE '%Collection paused%' AND said NOT LIKE '%Collection resumed%' AS was_never_resumed,
           said LIKE '%execution time is too short%' AS is_too_short,
           error
    FROM gathered
)
SELECT * REPLACE (wants_npu AND has_no_npu_work AS has_no_npu_work,
                  CASE WHEN NOT (lacks_permission OR lacks_library OR is_too_short) THEN error END AS error)
FROM signs
