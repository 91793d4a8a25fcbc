-- How full each tile of an IPU is, and with what.
--
-- run_id                The capture.
-- tile                  The tile.
-- ipu                   Its IPU.
-- used_bytes            The memory that is in use.
-- with_gaps_bytes       The same with the gaps between variables. This is what must fit.
-- capacity_bytes        The memory that it has.
-- full_pct              How much of that it takes, with gaps.
-- always_live_bytes     The part that is live throughout.
-- peak_temporary_bytes  The most that is live besides, at any one step.
-- largest               Its three largest tensors or variables, with their bytes.
--
-- @compute once
-- @key run_id, tile
WITH sizes AS (
    SELECT run_id, tile, coalesce(tensor, variable) AS name, sum(size_bytes) AS bytes
    FROM ipu_variables
    GROUP BY run_id, tile, coalesce(tensor, variable)
    QUALIFY row_number() OVER (PARTITION BY run_id, tile ORDER BY sum(size_bytes) DESC, coalesce(tensor, variable)) <= 3
),
largest AS (
    SELECT run_id, tile, string_agg(concat(name, ' (', amount(bytes, 'byte'), ')'), ', ' ORDER BY bytes DESC, name)::TEXT AS largest
    FROM sizes
    GROUP BY run_id, tile
)
SELECT t.run_id, t.tile, t.ipu, t.used_bytes, t.with_gaps_bytes, t.capacity_bytes,
       100e0 * t.with_gaps_bytes / nullif(t.capacity_bytes, 0) AS full_pct, t.always_live_bytes, t.peak_temporary_bytes, l.largest
FROM ipu_tiles t
LEFT JOIN largest l ON l.run_id = t.run_id AND l.tile = t.tile
