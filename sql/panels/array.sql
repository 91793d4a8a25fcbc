-- @title Waiting across the array
-- @empty No tile was measured. Set aie_tile to compute_io_bound in vitisai_config.json, or ingest an AI Engine trace.
-- @elsewhere The files of TOOL have no counters of stalls or of waits for memory. Given the model (--onnx), `vaisql report roofline` estimates what limits each layer.
-- @footnote Percent of the time, over all layers. Row 0 holds the shims, with their longest wait for DDR; other rows hold cores, with their stalls. A blank tile was not measured.
WITH shims AS (
    SELECT timeline, tile_col, tile_row, channel, 100e0 * sum(cycles) / nullif(sum(window_cycles), 0) AS waiting_pct
    FROM counter_shares
    WHERE run_id = $run AND counter = 'ddr_wait'
    GROUP BY timeline, tile_col, tile_row, channel
    QUALIFY row_number() OVER (PARTITION BY timeline, tile_col, tile_row ORDER BY waiting_pct DESC, channel) = 1
)
SELECT timeline, tile_col, tile_row, 'core stalls' AS measured, stall_pct AS waiting_pct
FROM tile_stalls
WHERE run_id = $run AND stall_pct IS NOT NULL
UNION ALL
SELECT timeline, tile_col, tile_row, concat(channel, ' waits for DDR'), waiting_pct
FROM shims
ORDER BY timeline, tile_col, tile_row
