-- A layer's executions in one inference, added up. It has every inference, by the capture's own names.
--
-- run_id      The capture.
-- timeline    The clock.
-- inference   The inference.
-- layer       The layer.
-- executions  How often it ran.
-- self_ns     Its time, without nested layers.
-- cycles      Its time in NPU cycles.
--
-- The engine gives these very rows as it reads the files, and so needs no memory for millions of groups.
SELECT run_id, timeline, inference, layer, count(*) AS executions, sum(self_ns) AS self_ns, sum(cycles) AS cycles
FROM layer_executions
WHERE inference IS NOT NULL
GROUP BY run_id, timeline, inference, layer
