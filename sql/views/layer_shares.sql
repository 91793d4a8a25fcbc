-- The shares behind each NPU layer's boundness. Core shares are averaged over the measured tiles.
--
-- run_id            The capture or merged run.
-- timeline          The clock.
-- layer             The layer.
-- ordinal           Its place in execution order.
-- op_type           Its operator type.
-- mean_us           Its time in an average inference.
-- share_pct         Its part of the time in all layers.
-- cycles            Its median length.
-- core_tiles        The tiles whose stalls were measured. dtrace measures one, and not the whole array.
-- active_pct        The share of the time that the core runs its program, stalled or not.
-- stall_pct         The share that it is stalled.
-- is_stall_partial  True when some kinds of stall were not measured, so that `stall_pct` is a lower bound.
-- memory_stall_pct  Stalled on a bank conflict in its own memory.
-- stream_stall_pct  Stalled on a stream.
-- cascade_stall_pct  Stalled on its neighbour in the cascade.
-- lock_stall_pct    Stalled on a lock: a buffer is not ready.
-- ifm_wait_pct      Of the whole time, waiting on a lock for the input feature map.
-- weights_wait_pct  Waiting on a lock for the weights.
-- limited_read      The limited read channel that waits most, with its numbers. NULL if none is limited.
-- limited_write     The same for writes.
-- missing_reads     The `interface_tile` settings that would measure `ddr_wait` on the read channels that lack it.
-- missing_writes    The same for writes.
WITH cores AS (
    SELECT run_id, timeline, layer,
           count(*) FILTER (WHERE counter = 'stall') AS core_tiles,
           avg(share_pct) FILTER (WHERE counter = 'total') AS active_pct,
           avg(share_pct) FILTER (WHERE counter = 'stall') AS stall_pct,
           bool_or(is_partial) FILTER (WHERE counter = 'stall') AS is_stall_partial,
           avg(share_pct) FILTER (WHERE counter = 'memory_stall') AS memory_stall_pct,
           avg(share_pct) FILTER (WHERE counter = 'stream_stall') AS stream_stall_pct,
           avg(share_pct) FILTER (WHERE counter = 'cascade_stall') AS cascade_stall_pct,
           avg(share_pct) FILTER (WHERE counter = 'lock_stall') AS lock_stall_pct,
           avg(share_pct) FILTER (WHERE counter = 'ifm_wait') AS ifm_wait_pct,
           avg(share_pct) FILTER (WHERE counter = 'weights_wait') AS weights_wait_pct
    FROM counter_shares
    WHERE channel IS NULL
    GROUP BY run_id, timeline, layer
),
described_channels AS (
    SELECT run_id, timeline, layer, channel, is_limited, peak_wait_pct, peak_running_pct,
           CASE WHEN peak_wait_pct >= setting('ddr_wait_pct')
               THEN concat(channel, ' waits for DDR ', percent(peak_wait_pct), ' of the time',
                           CASE WHEN peak_wait_pct > ddr_wait_pct + 0.5
                               THEN concat(' in column ', peak_wait_col, ' (', percent(ddr_wait_pct), ' over all ', columns, ')') END)
               ELSE concat(channel, ' is busy ', percent(peak_running_pct), ' of the time',
                           CASE WHEN peak_running_pct > running_pct + 0.5
                               THEN concat(' in column ', peak_running_col, ' (', percent(running_pct), ' over all ', columns, ')') END)
           END AS evidence
    FROM ddr_bandwidth
),
channels AS (
    SELECT run_id, timeline, layer,
           first_value(evidence ORDER BY peak_wait_pct DESC NULLS LAST, peak_running_pct DESC, channel)
               FILTER (WHERE is_limited AND channel LIKE 'read%') AS limited_read,
           first_value(evidence ORDER BY peak_wait_pct DESC NULLS LAST, peak_running_pct DESC, channel)
               FILTER (WHERE is_limited AND channel LIKE 'write%') AS limited_write,
           bool_or(channel = 'read0' AND peak_wait_pct IS NOT NULL) AS has_read0,
           bool_or(channel = 'read1' AND peak_wait_pct IS NOT NULL) AS has_read1,
           bool_or(channel = 'write0' AND peak_wait_pct IS NOT NULL) AS has_write0,
           bool_or(channel = 'write1' AND peak_wait_pct IS NOT NULL) AS has_write1
    FROM described_channels
    GROUP BY run_id, timeline, layer
)
SELECT l.run_id, l.timeline, l.layer, l.ordinal, l.op_type, l.mean_us, l.share_pct, l.median_cycles AS cycles,
       coalesce(c.core_tiles, 0) AS core_tiles, c.active_pct, c.stall_pct, c.is_stall_partial,
       c.memory_stall_pct, c.stream_stall_pct, c.cascade_stall_pct, c.lock_stall_pct, c.ifm_wait_pct, c.weights_wait_pct,
       d.limited_read, d.limited_write,
       nullif(concat_ws(', ', CASE WHEN d.has_read0 IS NOT TRUE THEN 'detailed_ddr_read_bandwidth:0' END,
                              CASE WHEN d.has_read1 IS NOT TRUE THEN 'detailed_ddr_read_bandwidth:1' END), '') AS missing_reads,
       nullif(concat_ws(', ', CASE WHEN d.has_write0 IS NOT TRUE THEN 'detailed_ddr_write_bandwidth:0' END,
                              CASE WHEN d.has_write1 IS NOT TRUE THEN 'detailed_ddr_write_bandwidth:1' END), '') AS missing_writes
-- Cycles with no clock are no AI Engine's.
FROM run_timelines k
JOIN layer_stats l ON l.run_id = k.run_id AND l.timeline = k.timeline
LEFT JOIN cores c ON c.run_id = l.run_id AND c.timeline = l.timeline AND c.layer = l.layer
LEFT JOIN channels d ON d.run_id = l.run_id AND d.timeline = l.timeline AND d.layer = l.layer
WHERE k.clock_mhz IS NOT NULL AND l.median_cycles IS NOT NULL
