-- DDR traffic and waiting per layer and channel, the limited ones first.
--
-- run_id         The run.
-- timeline       The clock.
-- layer          The layer.
-- channel        The channel.
-- is_limited     Whether it is limited in any column.
-- bytes          The data that one execution moves.
-- gb_per_s       The throughput of the measured columns together.
-- running_pct    The share of the time that it moves data, averaged over columns.
-- l2_wait_pct    The share that it waits for the memory tiles.
-- lock_wait_pct  The share that it waits for a lock.
-- ddr_wait_pct   The share that it waits for DDR.
-- peak_wait_pct  The same in the column where it is highest.
--
-- @title DDR channels
-- @rows 30
-- @bar peak_wait_pct
-- @spare l2_wait_pct, lock_wait_pct
-- @empty No DDR channel was measured. `vaisql report coverage` names the settings.
-- @elsewhere The files of TOOL have no counters of stalls or of waits for memory. Given the model (--onnx), `vaisql report roofline` estimates what limits each layer.
SELECT run_id, timeline, layer, channel, is_limited, bytes, gb_per_s, running_pct, l2_wait_pct, lock_wait_pct, ddr_wait_pct, peak_wait_pct
FROM ddr_bandwidth
WHERE run_id = $run
ORDER BY timeline, is_limited DESC, round(peak_wait_pct) DESC NULLS LAST, bytes DESC, layer, channel
