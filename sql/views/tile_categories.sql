-- An IPU tile's memory by category. Variables that are never live together share addresses, so the
-- categories add up to more than the tile uses.
--
-- run_id      The capture.
-- tile        The tile.
-- category    Poplar's category.
-- variables   How many variables it has there.
-- size_bytes  Their summed size.
SELECT run_id, tile, category, count(*) AS variables, sum(size_bytes) AS size_bytes
FROM ipu_variables
WHERE tile IS NOT NULL
GROUP BY run_id, tile, category
