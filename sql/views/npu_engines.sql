-- How long each engine of an Intel NPU is busy in an inference, and how much of that overlaps. An
-- engine with no tasks has no row, since some drivers do not record DMA.
--
-- run_id       The capture or merged run.
-- timeline     The clock.
-- engine       `DPU`, `SW`, `DMA` or `M2I`; or `any`, for all together.
-- tasks        Its tasks, without variants.
-- task_us      Their summed length. Tasks run side by side, so this can exceed the inference.
-- busy_us      The time in which at least one runs.
-- busy_pct     That as a part of the inference.
-- alone_us     The busy time in which no other engine runs.
-- with_dpu_us  The busy time in which the DPU runs too.
-- with_sw_us   The same for the Shave cores.
-- with_dma_us  The same for DMA.
--
-- Each task's start and end add to a running count per engine. Between two such moments, an engine
-- is busy if its count is above zero.
--
-- @compute once
-- @key run_id, timeline, engine
WITH tasks AS (
    SELECT * FROM npu_tasks WHERE NOT is_variant
),
moments AS (
    SELECT run_id, timeline, engine, start_ns AS at_ns, 1 AS step FROM tasks
    UNION ALL
    SELECT run_id, timeline, engine, start_ns + duration_ns, -1 FROM tasks
),
stretches AS (
    SELECT run_id, timeline, (lead(at_ns) OVER in_time - at_ns) / 1e3 AS us,
           sum(CASE engine WHEN 'DPU' THEN step ELSE 0 END) OVER in_time > 0 AS dpu,
           sum(CASE engine WHEN 'SW' THEN step ELSE 0 END) OVER in_time > 0 AS sw,
           sum(CASE engine WHEN 'DMA' THEN step ELSE 0 END) OVER in_time > 0 AS dma,
           sum(CASE engine WHEN 'M2I' THEN step ELSE 0 END) OVER in_time > 0 AS m2i
    FROM moments
    WINDOW in_time AS (PARTITION BY run_id, timeline ORDER BY at_ns ROWS UNBOUNDED PRECEDING)
),
engines AS (
    SELECT run_id, timeline, coalesce(engine, 'any') AS engine, count(*) AS tasks, sum(duration_ns / 1e3) AS task_us
    FROM tasks
    GROUP BY GROUPING SETS ((run_id, timeline, engine), (run_id, timeline))
),
per_capture AS (
    SELECT e.run_id, e.timeline, e.engine, e.tasks, e.task_us, sum(s.us) AS busy_us,
           sum(CASE WHEN e.engine = 'any' THEN NULL WHEN s.dpu::INT + s.sw::INT + s.dma::INT + s.m2i::INT = 1 THEN s.us ELSE 0 END) AS alone_us,
           sum(s.us * s.dpu::INT) AS with_dpu_us, sum(s.us * s.sw::INT) AS with_sw_us, sum(s.us * s.dma::INT) AS with_dma_us
    FROM engines e
    JOIN stretches s ON s.run_id = e.run_id AND s.timeline = e.timeline
    WHERE CASE e.engine WHEN 'DPU' THEN s.dpu WHEN 'SW' THEN s.sw WHEN 'DMA' THEN s.dma WHEN 'M2I' THEN s.m2i
                        ELSE s.dpu OR s.sw OR s.dma OR s.m2i END
    GROUP BY e.run_id, e.timeline, e.engine, e.tasks, e.task_us
),
per_run AS (
    SELECT m.run_id, c.timeline, c.engine, max(c.tasks) AS tasks, avg(c.task_us) AS task_us, avg(c.busy_us) AS busy_us,
           100e3 * sum(c.busy_us) / nullif(sum(i.duration_ns::DOUBLE), 0) AS busy_pct, avg(c.alone_us) AS alone_us,
           avg(c.with_dpu_us) AS with_dpu_us, avg(c.with_sw_us) AS with_sw_us, avg(c.with_dma_us) AS with_dma_us
    FROM run_members m
    JOIN per_capture c ON c.run_id = m.member_id
    JOIN inferences i ON i.run_id = c.run_id AND i.timeline = c.timeline
    GROUP BY m.run_id, c.timeline, c.engine
)
SELECT run_id, timeline, engine, tasks, task_us, busy_us, busy_pct, alone_us,
       CASE WHEN engine NOT IN ('DPU', 'any') AND bool_or(engine = 'DPU') OVER own THEN with_dpu_us END AS with_dpu_us,
       CASE WHEN engine NOT IN ('SW', 'any') AND bool_or(engine = 'SW') OVER own THEN with_sw_us END AS with_sw_us,
       CASE WHEN engine NOT IN ('DMA', 'any') AND bool_or(engine = 'DMA') OVER own THEN with_dma_us END AS with_dma_us
FROM per_run
WINDOW own AS (PARTITION BY run_id, timeline)
