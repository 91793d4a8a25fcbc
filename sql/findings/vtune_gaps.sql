-- Why VTune's GPU or NPU view is empty. In an analysis that was not about the GPU, a gap in its
-- data is only worth knowing.
--
-- @needs vtune_tables or vtune_metrics or vtune_messages
WITH rules(code, is_about_gpu, evidence, advice) AS (
    VALUES
    ('gpu_no_permission', true, 'VTune lacked the permission to read the GPU''s counters, even if its log reports success.',
     'Run `sudo sysctl dev.i915.perf_stream_paranoid=0` (dev.xe.observation_paranoid with the xe driver), join the groups render and video, and collect again.'),
    ('gpu_unsupported', true, 'VTune found no GPU that it supports on this machine.',
     'If there is an Intel GPU, update its driver and VTune; in a container or a virtual machine, pass /dev/dri through.'),
    ('gpu_library_missing', true, 'VTune could not collect GPU metrics, because the Metrics Discovery library is missing or too old for this GPU.',
     'Install a current intel-metrics-discovery package, and collect again.'),
    ('gpu_tracing_off', true, 'GPU API tracing was off, so there are no rows per kernel.',
     'Collect with `vtune -collect gpu-hotspots -- PROGRAM`.'),
    ('gpu_untraceable', false, 'run cannot trace GPU or NPU APIs, so there are no rows per kernel and no memory hierarchy view.',
     'Let VTune launch the program itself; for a container, run VTune inside it.'),
    ('gpu_nothing_traced', false, 'VTune''s table of GPU kernels has none.',
     'Check that the program uses the GPU through OpenCL or Level Zero, and that VTune launches it.'),
    ('npu_nothing_ran', false, 'Nothing ran on the NPU under VTune: there is no zeAppendGraphExecute task.',
     'Check that the program selects the device NPU, and that the OpenVINO release matches the NPU driver.'),
    ('collection_paused', false, 'The collection was paused and never resumed.',
     'Call __itt_resume in the program, or leave out -start-paused.'),
    ('collection_too_short', false, 'The program ended too soon for VTune to take enough samples.',
     'Run more iterations, or shorten the sampling interval.'),
    ('collection_failed', false, 'VTune said:', 'Run vtune-self-checker, which tests each kind of analysis on this machine.')
)
SELECT DISTINCT m.run_id,
       CASE WHEN NOT r.is_about_gpu OR s.wants_gpu THEN 'error' WHEN r.code IN ('gpu_unsupported', 'gpu_tracing_off') THEN 'info' ELSE 'warning' END AS severity,
       r.code, NULL::TEXT AS layer,
       CASE r.code
           WHEN 'gpu_untraceable' THEN concat_ws(' ', 'A', s.outside_target, r.evidence)
           WHEN 'collection_failed' THEN concat_ws(' ', r.evidence, s.error)
           ELSE r.evidence
       END AS evidence,
       r.advice, NULL::DOUBLE AS impact_us
FROM run_members m
JOIN vtune_signs s ON s.run_id = m.member_id
CROSS JOIN rules r
WHERE CASE r.code
    WHEN 'gpu_no_permission' THEN s.lacks_permission
    WHEN 'gpu_unsupported' THEN s.lacks_gpu
    WHEN 'gpu_library_missing' THEN s.lacks_library
    WHEN 'gpu_tracing_off' THEN s.has_tracing_off AND NOT s.lacks_gpu AND NOT (s.wants_npu AND NOT s.wants_gpu)
    WHEN 'gpu_untraceable' THEN s.outside_target IS NOT NULL AND (s.wants_gpu OR s.wants_npu)
    WHEN 'gpu_nothing_traced' THEN s.has_no_kernels
    WHEN 'npu_nothing_ran' THEN s.has_no_npu_work
    WHEN 'collection_paused' THEN s.was_never_resumed
    WHEN 'collection_too_short' THEN s.is_too_short
    ELSE s.error IS NOT NULL
END
