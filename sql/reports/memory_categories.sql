-- An IPU's memory by category, over all tiles.
--
-- run_id              The capture.
-- category            Poplar's category.
-- variables           How many variables it has.
-- most_per_tile_bytes  The most that it takes on one tile.
-- size_bytes          Their summed size.
--
-- @title Memory by category
-- @preview 8
-- @bar size_bytes
-- @footnote Variables that are never live together share addresses, so the categories add up to more than is used.
-- @empty The run has no Poplar profile with variables.
SELECT run_id, category, sum(variables) AS variables, max(size_bytes) AS most_per_tile_bytes, sum(size_bytes) AS size_bytes
FROM tile_categories
WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run)
GROUP BY run_id, category
ORDER BY run_id, size_bytes DESC, category
