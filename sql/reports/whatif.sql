-- The most that each change could save, the largest first.
--
-- run_id      The run.
-- timeline    The clock.
-- change      What to do.
-- saved_us    The time that it saves in an average inference, at most.
-- saved_pct   The same as a share of the inference.
-- assumption  What must hold for all of that to be saved.
--
-- @title Possible savings
-- @rows 12
-- @bar saved_pct
-- @detail assumption
-- @footnote Each is an upper bound on what the layers that it names can give. They overlap, so do not add them up.
-- @empty No change that vaisql can size would save a thousandth of the time. It can size the most for a run that has its model (--onnx) and its device (--device).
SELECT run_id, timeline, change, saved_us, saved_pct, assumption
FROM whatif
WHERE run_id = $run
ORDER BY rank
