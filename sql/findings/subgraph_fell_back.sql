-- The compiler left subgraphs on the CPU although it supports their operators.
--
-- @needs graphs
SELECT run_id, CASE WHEN failed_subgraphs > 0 THEN 'error' ELSE 'warning' END AS severity, 'subgraph_fell_back' AS code, NULL::TEXT AS layer,
       concat(concat_ws(', and ', amount(nullif(failed_subgraphs, 0), 'subgraph') || ' failed to compile',
                        amount(nullif(dropped_subgraphs, 0), 'subgraph') || ' did not pass the GOPs threshold or the limit on subgraphs'),
              '; that work runs on the CPU.') AS evidence,
       CASE WHEN failed_subgraphs > 0 THEN 'Read the compiler''s log for the error.'
            ELSE 'Replace the CPU nodes that cut the model up, so that the subgraphs are fewer and larger; see `vaisql report fallbacks`.'
       END AS advice,
       NULL::DOUBLE AS impact_us
FROM run_graphs
WHERE failed_subgraphs > 0 OR dropped_subgraphs > 0
