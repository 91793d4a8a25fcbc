-- Traffic between DDR and the array, per layer and channel. Each column of the array has two read
-- and two write channels.
--
-- run_id            The capture or merged run.
-- timeline          The clock.
-- layer             The layer.
-- channel           `read0`, `read1`, `write0` or `write1`.
-- bytes             The data that one execution moves, in all measured columns. NULL unless `running` was measured.
-- gb_per_s          The throughput of those columns together, in units of 10^9 bytes.
-- running_pct       The share of the time that the channel moves data, averaged over columns.
-- ddr_wait_pct      The share that it waits for DDR.
-- l2_wait_pct       The share that it waits for the memory tiles.
-- lock_wait_pct     The share that it waits for a lock.
-- peak_running_pct  `running_pct` in the column where it is highest.
-- peak_wait_pct     `ddr_wait_pct` in the column where it is highest.
-- is_limited        True when a peak reaches the setting `ddr_running_pct` or `ddr_wait_pct`.
-- columns           How many columns were measured.
-- peak_running_col  The column of `peak_running_pct`.
-- peak_wait_col     The column of `peak_wait_pct`.
--
-- @compute once
-- @key run_id, timeline, layer, channel
WITH channels AS (
    SELECT run_id, timeline, layer, channel,
           sum(bytes::DOUBLE / executions) AS bytes,
           sum(bytes / nullif(window_us, 0)) / 1e3 AS gb_per_s,
           avg(share_pct) FILTER (WHERE counter = 'running') AS running_pct,
           avg(share_pct) FILTER (WHERE counter = 'ddr_wait') AS ddr_wait_pct,
           avg(share_pct) FILTER (WHERE counter = 'l2_wait') AS l2_wait_pct,
           avg(share_pct) FILTER (WHERE counter = 'lock_wait') AS lock_wait_pct,
           max(share_pct) FILTER (WHERE counter = 'running') AS peak_running_pct,
           max(share_pct) FILTER (WHERE counter = 'ddr_wait') AS peak_wait_pct,
           count(DISTINCT tile_col) AS columns,
           first_value(tile_col ORDER BY share_pct DESC, tile_col) FILTER (WHERE counter = 'running') AS peak_running_col,
           first_value(tile_col ORDER BY share_pct DESC, tile_col) FILTER (WHERE counter = 'ddr_wait') AS peak_wait_col
    FROM counter_shares
    WHERE layer IS NOT NULL AND channel IS NOT NULL AND counter IN ('running', 'ddr_wait', 'l2_wait', 'lock_wait')
    GROUP BY run_id, timeline, layer, channel
)
SELECT * EXCLUDE (columns, peak_running_col, peak_wait_col),
       (peak_wait_pct >= setting('ddr_wait_pct') OR peak_running_pct >= setting('ddr_running_pct')) IS TRUE AS is_limited,
       columns, peak_running_col, peak_wait_col
FROM channels
