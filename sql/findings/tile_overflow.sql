-- A tile of an IPU needs more memory than it has.
--
-- @needs ipu_tiles
SELECT m.run_id, 'error' AS severity, 'tile_overflow' AS code, NULL::TEXT AS layer,
       concat('Tile ', t.tile, ' needs ', amount(t.with_gaps_bytes, 'byte'), ' and has ', amount(t.capacity_bytes, 'byte'), '; this holds for ',
              amount(count(*) OVER (PARTITION BY m.run_id), 'tile'), '.', ' Its largest: ' || t.largest || '.') AS evidence,
       'See `vaisql report tile_memory`. If few tiles are full, map their tensors more evenly; if most are, lower the batch size or availableMemoryProportion.' AS advice,
       NULL::DOUBLE AS impact_us
FROM run_members m
JOIN tile_memory t ON t.run_id = m.member_id
WHERE t.with_gaps_bytes > t.capacity_bytes
QUALIFY row_number() OVER (PARTITION BY m.run_id ORDER BY t.with_gaps_bytes DESC, t.tile) = 1
