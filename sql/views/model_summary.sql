-- Each ONNX model of a run, and how much of the run's time it accounts for.
--
-- run_id            The capture or merged run.
-- file              The model.
-- producer          The program that wrote it.
-- opset             The version of ONNX's operators that it uses.
-- inputs            Its inputs, with the sizes that its figures are for.
-- nodes             Its nodes, without the constants.
-- parameters        The numbers that were learnt.
-- weight_bytes      The size of all that is stored.
-- activation_bytes  The size of all that its nodes make in one inference.
-- macs              Multiply-accumulate operations in one inference. NULL if any node's are not known.
-- linked_time_pct   The part of the layers' time, on the main timeline, in layers that lead to nodes.
-- macs_time_pct     The part in layers with known MACs. Both are NULL if the run has several models.
--
-- @compute once
WITH shares AS (
    SELECT t.run_id, sum(CASE WHEN l.model_nodes IS NOT NULL OR (NOT t.spans_inference AND w.bytes IS NOT NULL) THEN w.share_pct ELSE 0 END) AS linked_time_pct,
           sum(CASE WHEN w.macs > 0 THEN w.share_pct ELSE 0 END) AS macs_time_pct
    FROM main_timelines t
    JOIN layer_work w ON w.run_id = t.run_id AND w.timeline = t.timeline
    JOIN run_layers l ON l.run_id = w.run_id AND l.timeline = w.timeline AND l.layer = w.layer
    GROUP BY t.run_id
)
SELECT m.run_id, f.file, f.producer, f.opset, f.inputs, f.nodes, f.parameters, f.weight_bytes, f.activation_bytes, f.macs,
       CASE WHEN count(*) OVER own = 1 THEN s.linked_time_pct END AS linked_time_pct,
       CASE WHEN count(*) OVER own = 1 THEN s.macs_time_pct END AS macs_time_pct
FROM run_members m
JOIN model_files f ON f.run_id = m.member_id
LEFT JOIN shares s ON s.run_id = m.run_id
WINDOW own AS (PARTITION BY m.run_id, m.ordinal)
QUALIFY m.ordinal = min(m.ordinal) OVER (PARTITION BY m.run_id)
