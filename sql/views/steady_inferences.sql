-- The inferences that statistics rest on: complete, and not the warm-up.
--
-- run_id           The capture or merged run.
-- member_id        The capture that ran the inference.
-- timeline         The clock it was timed on.
-- inference        Its number within the capture.
-- duration_ns      Its length.
-- cycles           Its length in NPU cycles.
-- unattributed_ns  The part of its length that lies in no layer.
SELECT m.run_id, m.member_id, i.timeline, i.inference, i.duration_ns, i.cycles, i.unattributed_ns
FROM run_members m
JOIN inferences i ON i.run_id = m.member_id
WHERE i.is_complete AND NOT i.is_warmup
