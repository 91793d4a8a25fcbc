-- Every inference of a run, under the run's name for its timeline.
--
-- run_id           The capture or merged run.
-- member_id        The capture that ran the inference.
-- timeline         The clock it was timed on.
-- member_timeline  That clock's name in the capture's tables. It differs if its sessions started in another order.
-- inference        Its number within the capture.
-- shapes           The model's inputs.
-- phase            For a language model, `first token` or `later token`.
-- is_complete      False if it was cut off, or failed.
-- is_warmup        True for the capture's first inference of these shapes, if another follows.
-- duration_ns      Its length.
-- cycles           Its length in NPU cycles.
-- unattributed_ns  The part of its length that lies in no layer.
--
-- @key run_id, member_id, timeline, inference
SELECT m.run_id, m.member_id, renamed(i.timeline, m.renamed_timelines) AS timeline, i.timeline AS member_timeline,
       i.inference, i.shapes, i.phase, i.is_complete, i.is_warmup, i.duration_ns, i.cycles, i.unattributed_ns
FROM run_members m
JOIN inferences i ON i.run_id = m.member_id
