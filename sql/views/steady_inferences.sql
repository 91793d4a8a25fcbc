-- The inferences that statistics rest on: complete, and not the warm-up.
--
-- run_id           The capture or merged run.
-- member_id        The capture that ran the inference.
-- timeline         The clock it was timed on.
-- inference        Its number within the capture.
-- duration_ns      Its length.
-- cycles           Its length in NPU cycles.
-- unattributed_ns  The part of its length that lies in no layer.
-- shapes           The model's inputs.
-- member_timeline  The clock's name in the capture's tables.
--
-- @key run_id, member_id, timeline, inference
SELECT run_id, member_id, timeline, inference, duration_ns, cycles, unattributed_ns, shapes, member_timeline
FROM run_inferences
WHERE is_complete AND NOT is_warmup
