-- Each layer of a run once, as the first member that has it describes it.
--
-- run_id        The capture or merged run.
-- timeline      The clock the layer was timed on.
-- layer         The layer.
-- ordinal       Its place in execution order.
-- op_type       Its operator type.
-- op_family     The same, without the numbers in the generated name of a fused subgraph.
-- device        What ran it.
-- shapes        Its input and output types and shapes.
-- macs          Multiply-accumulate operations in one execution.
-- input_bytes   The size of its variable inputs.
-- weight_bytes  The size of its weights.
-- output_bytes  The size of its outputs.
-- parent_layer  The layer that runs this one.
-- timer_id      The first timer id that times it.
-- is_named      False when the name is made up.
-- is_timed      False when the device never timed it.
-- kernel        The implementation that OpenVINO chose.
-- stem          Its name without a number that ONNX Runtime gave it, which can differ in each process.
-- block         The innermost module around it.
-- model_nodes   How many of the ONNX model's nodes it runs. NULL if it is not linked to the model.
-- origins       The nodes that it stands for, as in `layers`.
-- is_subgraph   Whether it is a part of the model that was compiled as a whole.
-- is_queued     Whether its time is only that of queueing its work on a GPU.
-- provider      The ONNX Runtime execution provider.
--
-- @compute once
-- @key run_id, timeline, layer
SELECT m.run_id, renamed(l.timeline, m.renamed_timelines) AS timeline, l.layer, l.ordinal, l.op_type,
       regexp_replace(l.op_type, '(_[0-9]+)+$', '') AS op_family,
       l.device, l.shapes, l.macs, l.input_bytes, l.weight_bytes, l.output_bytes, l.parent_layer, l.timer_id,
       l.is_named, l.is_timed, l.kernel, regexp_replace(l.layer, '_token_[0-9]+$', '') AS stem, l.block, l.model_nodes, l.origins,
       l.is_subgraph IS TRUE AS is_subgraph, l.is_queued IS TRUE AS is_queued, l.provider
FROM run_members m
JOIN layers l ON l.run_id = m.member_id
-- A layer that was given an earlier member's name is described by that member.
LEFT JOIN member_layers n
    ON n.run_id = m.run_id AND n.member_id = m.member_id AND n.timeline = renamed(l.timeline, m.renamed_timelines) AND n.member_layer = l.layer
WHERE n.layer IS NULL
QUALIFY number_among(l.layer) OVER (PARTITION BY m.run_id, renamed(l.timeline, m.renamed_timelines) ORDER BY m.ordinal) = 1
