-- The fullest tiles of an IPU and the variables behind them, then the memory by category.
--
-- run_id                The capture.
-- tile                  The tile.
-- used_bytes            The memory that is in use.
-- with_gaps_bytes       The same with the gaps between variables. This is what must fit.
-- always_live_bytes     The part that is live throughout.
-- peak_temporary_bytes  The most that is live besides, at any one step.
-- capacity_bytes        The memory that it has.
-- full_pct              How much of that it takes, with gaps.
-- largest               Its three largest tensors or variables.
--
-- @title Tile memory
-- @sections tile_memory, memory_categories
-- @rows 8
-- @bar full_pct
-- @detail largest
-- @spare peak_temporary_bytes, always_live_bytes, capacity_bytes
-- @empty The run has no Poplar profile. Run with POPLAR_ENGINE_OPTIONS='{"autoReport.all":"true"}', and ingest profile.pop.
SELECT run_id, tile, used_bytes, with_gaps_bytes, always_live_bytes, peak_temporary_bytes, capacity_bytes, full_pct, largest
FROM tile_memory
WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run)
ORDER BY run_id, with_gaps_bytes DESC, tile
