-- `compare_tools('base', 'candidate')` says how each of two runs was measured, if different tools timed their layers.
-- Otherwise it has no rows.
--
-- run_id        The run.
-- is_candidate  Which of the two it is.
-- tool          The `flow` of the timeline that has its layers.
-- device        What ran most of them.
-- timeline      That timeline: a device's own if there is one, and of several the one with most time.
-- latency_us    The median of the run's main timeline, or else its mean.
-- includes      What that latency includes.
-- layer_unit    What a layer's time is.
-- is_apart      True if the runs share no timeline, so that nothing can be judged.
WITH
-- @include parts/sides
, layered AS (
    SELECT r.is_candidate, r.run_id, t.timeline, t.flow, t.includes, t.layer_unit, t.kind, t.clock_mhz,
           first_value(s.device ORDER BY s.mean_us DESC, s.layer) AS device
    FROM runs_compared r
    JOIN run_timelines t ON t.run_id = r.run_id
    LEFT JOIN layer_work s ON s.run_id = t.run_id AND s.timeline = t.timeline
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
    QUALIFY row_number() OVER (PARTITION BY r.is_candidate ORDER BY count(s.layer) = 0, t.kind = 'host', sum(s.mean_us) DESC, t.timeline) = 1
),
differing AS (
    -- A device's layers against none are a capture that lacks a file, and AMD's flows all count the same cycles.
    SELECT *, count(includes) OVER () > 0 AND (min(flow) OVER () <> max(flow) OVER () OR min(includes) OVER () <> max(includes) OVER ())
                  OR min(flow) OVER () <> max(flow) OVER () AND min(device) OVER () <> max(device) OVER () AND count(clock_mhz) OVER () < 2 AS do_differ
    FROM layered
),
shared AS (
    SELECT bool_or(is_shared) IS NOT TRUE AS is_apart FROM compare_timelines($base, $candidate)
)
SELECT d.run_id, d.is_candidate, d.flow AS tool, d.device, d.timeline, coalesce(m.median_us, m.mean_us) AS latency_us,
       CASE WHEN coalesce(m.median_us, m.mean_us) IS NOT NULL THEN coalesce(m.includes, CASE
           WHEN m.spans_inference THEN 'the whole call, as the program sees it' ELSE 'the device''s layers, without CPU nodes or copies' END)
       END AS includes,
       coalesce(d.layer_unit, CASE WHEN d.clock_mhz IS NOT NULL THEN concat('µs, from cycles at ', d.clock_mhz::BIGINT, ' MHz')
                                   WHEN d.kind = 'host' THEN 'µs, as the runtime sees them' ELSE 'µs on the device' END) AS layer_unit,
       s.is_apart
FROM shared s
CROSS JOIN differing d
LEFT JOIN main_timelines m ON m.run_id = d.run_id
WHERE d.do_differ
