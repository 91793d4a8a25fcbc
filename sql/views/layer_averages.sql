-- Each layer's one time per capture, from a source that gives no samples.
--
-- run_id     The capture or merged run.
-- member_id  The capture.
-- timeline   The clock.
-- layer      The layer.
-- basis      `average` for its mean in an inference, or `total` for its time in a whole collection.
-- self_ns    That time.
SELECT m.run_id, m.member_id, e.timeline, e.layer, e.basis, e.self_ns
FROM run_members m
JOIN layer_executions e ON e.run_id = m.member_id
WHERE e.basis <> 'sample'
