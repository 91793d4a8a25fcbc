-- What stands out and what to do about it, by the time at stake.
--
-- run_id     The run.
-- severity   `error`, `warning` or `info`.
-- code       The rule.
-- layer      The layer or node that it is mostly about.
-- impact_us  The time at stake in an average inference.
-- evidence   What was seen.
-- advice     One next step.
--
-- @title Findings
-- @layout notes
-- @preview 3
-- @empty Nothing stands out within this run. With its model (--onnx) and its chip (--device), it is also held against what the hardware can do.
SELECT run_id, severity, code, layer, impact_us, evidence, advice
FROM findings
WHERE run_id = $run
ORDER BY rank
