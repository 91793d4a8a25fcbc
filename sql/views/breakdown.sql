-- One average inference from end to end, on the run's main timeline.
--
-- run_id     The capture or merged run.
-- part       `CPU nodes`, `other nodes`, `host overhead`, `NPU layers`, `NPU calls` or `unattributed`.
-- mean_us    Its time.
-- share_pct  Its part of the inference.
-- reason     What the parts rest on; and if the NPU calls are not split into overhead and layers, why not.
-- ordinal    The part's place in that list.
--
-- Nothing ties the NPU's clock to the host's, so their inferences pair up by order alone. That is
-- sound only if every member ran as many on each, and the NPU's layers then fit inside the calls.
--
-- @compute once
-- @key run_id, ordinal
WITH all_inferences AS (
    SELECT i.*, t.spans_inference, t.kind = 'npu' AND NOT t.spans_inference AS is_npu_part
    FROM run_timelines t
    JOIN run_inferences i ON i.run_id = t.run_id AND i.timeline = t.timeline
),
counts AS (
    SELECT run_id, member_id, spans_inference, is_npu_part, count(*) AS inferences
    FROM all_inferences
    GROUP BY run_id, member_id, timeline, spans_inference, is_npu_part
),
member_counts AS (
    SELECT run_id, member_id, min(inferences) = max(inferences) AS is_even,
           count(*) FILTER (WHERE spans_inference) AS hosts,
           count(*) FILTER (WHERE is_npu_part) AS npus,
           max(inferences) FILTER (WHERE spans_inference) AS on_host,
           min(inferences) FILTER (WHERE is_npu_part) AS on_npu
    FROM counts
    GROUP BY run_id, member_id
),
pairing AS (
    SELECT run_id, bool_and(is_even AND hosts = 1 AND on_npu IS NOT NULL) AS do_counts_allow,
           sum(on_host) AS on_host, sum(on_npu) AS on_npu, max(npus) AS npus
    FROM member_counts
    GROUP BY run_id
),
npu_inferences AS (
    SELECT run_id, member_id, inference, sum(duration_ns - unattributed_ns) AS layers_ns, bool_and(is_complete) AS is_complete
    FROM all_inferences
    WHERE is_npu_part
    GROUP BY run_id, member_id, inference
),
device_times AS (
    SELECT s.run_id, bool_or(l.is_queued) AS is_queued,
           sum(s.mean_us) FILTER (WHERE s.device = 'CPU') AS cpu_us,
           sum(s.mean_us) FILTER (WHERE s.device = 'NPU') AS npu_us,
           sum(s.mean_us) FILTER (WHERE s.device IS NULL OR s.device NOT IN ('CPU', 'NPU')) AS other_us
    FROM main_timelines t
    JOIN layer_stats s ON s.run_id = t.run_id AND s.timeline = t.timeline
    JOIN run_layers l ON l.run_id = s.run_id AND l.timeline = s.timeline AND l.layer = s.layer
    GROUP BY s.run_id
),
means AS (
    SELECT o.run_id, t.spans_inference AS is_on_host, t.kind, t.includes, t.flow, bool_or(d.is_queued) AS is_queued, p.on_host, p.on_npu, p.npus,
           avg(o.duration_ns) / 1e3 AS total_us, avg(o.unattributed_ns) / 1e3 AS unattributed_us,
           max(d.cpu_us) AS cpu_us, max(d.other_us) AS other_us, max(d.npu_us) AS npu_us,
           CASE WHEN p.do_counts_allow AND bool_and(n.is_complete) THEN avg(n.layers_ns) / 1e3 END AS paired_us
    FROM main_timelines t
    JOIN steady_inferences o ON o.run_id = t.run_id AND o.timeline = t.timeline
    LEFT JOIN device_times d ON d.run_id = o.run_id
    JOIN pairing p ON p.run_id = o.run_id
    LEFT JOIN npu_inferences n ON n.run_id = o.run_id AND n.member_id = o.member_id AND n.inference = o.inference
    GROUP BY o.run_id, t.spans_inference, t.kind, t.includes, t.flow, p.do_counts_allow, p.on_host, p.on_npu, p.npus
),
settled AS (
    SELECT *, (paired_us <= npu_us) IS TRUE AS is_paired,
           CASE
               WHEN includes IS NOT NULL THEN concat(includes, CASE WHEN is_on_host THEN '; `vaisql report layers` has each part' END,
                                                     CASE WHEN flow = 'qnn' THEN '; `vaisql report host` divides the rest' END)
               WHEN is_queued THEN 'nodes on a GPU only queue their work, so the unattributed time is the wait for it'
               WHEN NOT is_on_host AND npus > 1 THEN concat(
                   'only the first of ', npus, ' NPU timelines; set ONNX Runtime''s enable_profiling to see them in one inference')
               WHEN NOT is_on_host THEN concat(upper(kind), ' times only; set ONNX Runtime''s enable_profiling to see the host''s part')
               WHEN paired_us <= npu_us THEN 'host and NPU inferences paired by order'
               WHEN npu_us IS NULL THEN 'ONNX Runtime profile'
               WHEN on_npu IS NULL THEN 'ONNX Runtime profile only; set ai_analyzer_profiling to see inside the NPU calls'
               WHEN paired_us IS NOT NULL THEN 'not paired: the NPU''s layers outlast the calls around them, so check --frequency'
               ELSE concat('not paired: the host has ', amount(on_host, 'inference'), ' and the NPU has ', on_npu,
                           ', and pairing needs one session with as many, all complete')
           END AS reason
    FROM means
),
parts AS (
    SELECT run_id, part, total_us, reason, ordinal,
           CASE part
               WHEN 'CPU nodes' THEN cpu_us
               WHEN 'other nodes' THEN other_us
               WHEN 'host overhead' THEN CASE WHEN is_paired THEN npu_us - paired_us END
               WHEN 'NPU layers' THEN CASE WHEN is_paired THEN paired_us WHEN NOT is_on_host AND kind = 'npu' AND npu_us IS NOT NULL THEN least(npu_us, total_us - unattributed_us) END
               WHEN 'NPU calls' THEN CASE WHEN is_on_host AND NOT is_paired THEN npu_us END
               ELSE unattributed_us
           END AS mean_us
    FROM settled
    CROSS JOIN (VALUES (0, 'CPU nodes'), (1, 'other nodes'), (2, 'host overhead'), (3, 'NPU layers'), (4, 'NPU calls'), (5, 'unattributed'))
        AS names(ordinal, part)
)
SELECT run_id, part, mean_us, 100 * mean_us / nullif(total_us, 0) AS share_pct, reason, ordinal
FROM parts
WHERE mean_us IS NOT NULL
