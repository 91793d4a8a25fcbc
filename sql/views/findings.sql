-- What stands out in a run, and what to do about it. Each rule is one file in `sql/findings/`.
--
-- run_id     The capture or merged run.
-- severity   `error`, `warning` or `info`.
-- code       The rule.
-- layer      The layer or node that it is mostly about.
-- evidence   What was seen, in numbers.
-- advice     One next step, and the row of `whatif` that sizes it.
-- impact_us  The time at stake in an average inference: the most that acting on it could save. NULL
--            where that was not measured, or is not paid on every inference.
-- rank       Its place in the run, from 1: errors first, then by `impact_us`.
--
-- @compute once
-- @key run_id, rank
WITH found(run_id, severity, code, layer, evidence, advice, impact_us) AS (
-- @union findings
),
-- The kind of change that each rule advises.
quoted(code, kind) AS (
    VALUES ('cpu_nodes', 'offload'), ('cpu_split', 'join'), ('data_movement', 'conversions'), ('conversions', 'conversions'),
           ('ddr_bound', 'stalls'), ('low_efficiency', 'roof')
),
savings AS (
    SELECT w.run_id, q.code, CASE WHEN w.kind = 'join' THEN '' ELSE w.layer END AS layer,
           first_value(concat(' ', w.change, ': at most ', duration(w.saved_us), ' (', percent(w.saved_pct), '), by `report whatif`.') ORDER BY w.rank) AS words
    FROM quoted q
    JOIN whatif w ON w.kind = q.kind
    GROUP BY 1, 2, 3
),
advised AS (
    SELECT f.run_id, f.severity, f.code, f.layer, f.evidence, concat(f.advice, s.words) AS advice, f.impact_us
    FROM found f
    LEFT JOIN savings s ON s.run_id = f.run_id AND s.code = f.code AND s.layer = CASE WHEN f.code = 'cpu_split' THEN '' ELSE f.layer END
)
SELECT *,
       row_number() OVER (
           PARTITION BY run_id
           ORDER BY code <> 'no_npu', severity <> 'error', impact_us DESC NULLS LAST, severity <> 'warning', code, layer, evidence
       )::BIGINT AS rank
FROM advised
