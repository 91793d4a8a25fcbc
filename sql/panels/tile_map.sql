-- @title Memory across the tiles
-- @empty The run has no Poplar profile.
-- @footnote Each square is a tile, in rows of 64 from tile 0 at the bottom left; this is not the chip's floor plan. The darkest is the fullest, and the others are shaded against it.
SELECT concat('IPU ', ipu) AS ipu, tile, with_gaps_bytes, full_pct,
       (tile - min(tile) OVER (PARTITION BY ipu)) % 64 AS tile_col, (tile - min(tile) OVER (PARTITION BY ipu)) / 64 AS tile_row,
       100e0 * with_gaps_bytes / nullif(max(with_gaps_bytes) OVER (), 0) AS of_fullest_pct
FROM tile_memory
WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run AND ordinal = 0)
ORDER BY tile
