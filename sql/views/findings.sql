-- What stands out in a run, and what to do about it. Each rule is one file in `sql/findings/`.
--
-- run_id     The capture or merged run.
-- severity   `error`, `warning` or `info`.
-- code       The rule.
-- layer      The layer or node that it is mostly about.
-- evidence   What was seen, in numbers.
-- advice     One next step.
-- impact_us  The time at stake in an average inference: the most that acting on it could save. NULL
--            where that was not measured, or is not paid on every inference.
-- rank       Its place in the run, from 1: errors first, then by `impact_us`.
--
-- @compute once
WITH found(run_id, severity, code, layer, evidence, advice, impact_us) AS (
-- @union findings
)
SELECT *,
       row_number() OVER (
           PARTITION BY run_id
           ORDER BY code <> 'no_npu', severity <> 'error', impact_us DESC NULLS LAST, severity <> 'warning', code, layer, evidence
       )::BIGINT AS rank
FROM found
