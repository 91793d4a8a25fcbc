-- The part of `layer_boundness` that comes from counters.
--
-- run_id             The capture or merged run.
-- timeline           The clock.
-- layer              The layer.
-- bound              `compute`, `ifm`, `weights`, `ofm`, `data`, `l1_conflict`, `stream`, `cascade` or `unknown`.
-- level              `L3-L2` (DDR to the memory tiles) or `L2-L1` (memory tiles to the cores), where it is known.
-- cycles             The layer's median length.
-- compute_cycles     The part of it in which the core runs and is not stalled. An upper bound if some
--                    kinds of stall were not measured.
-- stall_cycles       The part in which it is stalled.
-- reason             The evidence, and the setting that would supply what is missing.
-- stall_pct          The share of the time that the core is stalled, averaged over the measured tiles.
-- memory_stall_pct   Stalled on a bank conflict in its own memory.
-- stream_stall_pct   Stalled on a stream.
-- cascade_stall_pct  Stalled on its neighbour in the cascade.
-- lock_stall_pct     Stalled on a lock.
-- ifm_wait_pct       Waiting on a lock for the input feature map.
-- weights_wait_pct   Waiting on a lock for the weights.
-- core_tiles         The tiles whose stalls were measured. dtrace measures one, and not the whole array.
-- op_type            The layer's operator type.
-- mean_us            Its time in an average inference.
-- share_pct          Its part of the time in all layers.
-- ordinal            Its place in execution order.
-- lacks              What a further pass could add: `stalls` for the cause, or `channels` for the level.
-- counters_from      How this timeline gets counters: `trace`, `dtrace`, `bandwidth` (dumps with nothing else) or `none`.
--
-- A condition on a counter that was not measured is NULL, and so does not apply.
--
-- @compute once
-- @key run_id, timeline, layer
WITH
-- @include parts/counter_ways
largest AS (
    SELECT *,
           greatest(memory_stall_pct, stream_stall_pct, cascade_stall_pct, lock_stall_pct) AS largest_pct,
           greatest(ifm_wait_pct, weights_wait_pct) AS operand_pct,
           -- The stalls that only the group counter saw.
           CASE WHEN memory_stall_pct + stream_stall_pct + cascade_stall_pct + lock_stall_pct IS NULL
               THEN stall_pct - coalesce(memory_stall_pct, 0) - coalesce(stream_stall_pct, 0)
                    - coalesce(cascade_stall_pct, 0) - coalesce(lock_stall_pct, 0)
           END AS unexplained_pct
    FROM layer_shares
    JOIN ways ON way_run = run_id AND way_timeline = timeline
),
judged AS (
    SELECT *,
           CASE
               WHEN stall_pct IS NULL THEN CASE WHEN coalesce(limited_read, limited_write) IS NULL THEN 'unknown' ELSE 'data' END
               WHEN stall_pct < setting('stall_pct') THEN CASE WHEN is_stall_partial THEN 'unknown' ELSE 'compute' END
               WHEN largest_pct IS NULL OR unexplained_pct > largest_pct THEN 'unknown'
               WHEN lock_stall_pct IS DISTINCT FROM largest_pct THEN
                   CASE largest_pct WHEN memory_stall_pct THEN 'l1_conflict' WHEN stream_stall_pct THEN 'stream' ELSE 'cascade' END
               WHEN operand_pct >= lock_stall_pct / 2 THEN CASE WHEN operand_pct = ifm_wait_pct THEN 'ifm' ELSE 'weights' END
               WHEN limited_write IS NOT NULL THEN 'ofm'
               ELSE 'data'
           END AS bound,
           concat('The core stalls ', percent(stall_pct), ' of the time') AS stalls,
           CASE way
               WHEN 'trace' THEN 'trace a core tile with the metric set all_stalls'
               WHEN 'none' THEN 'this flow has no setting for counters, so that takes an AI Engine trace'
               WHEN 'bandwidth' THEN concat('set aie_tile to compute_io_bound in vitisai_config.json. An XRT with XDP''s vai_6.2 or 2026.1 ',
                                            'ignores that and measures only DDR bandwidth; there, use a later one or a trace')
               ELSE 'set aie_tile to compute_io_bound in vitisai_config.json'
           END AS for_stalls,
           CASE way WHEN 'trace' THEN 'trace the core''s input ports beside its stalls'
                    ELSE 'this XRT cannot tell input from weights; use a later one, or a trace' END AS for_operands,
           CASE way WHEN 'trace' THEN CASE WHEN missing_reads IS NOT NULL THEN 'trace both read channels of the shims with input_ports_details' END
                    ELSE 'set interface_tile to ' || missing_reads || ' in vitisai_config.json' END AS for_reads,
           CASE WHEN coalesce(missing_reads, missing_writes) IS NULL THEN NULL
                WHEN way = 'trace' THEN 'trace each channel of the shims with input_ports_details or output_ports_details'
                ELSE concat('set interface_tile to ', concat_ws(', ', missing_reads, missing_writes), ' in vitisai_config.json')
           END AS for_channels
    FROM largest
)
SELECT run_id, timeline, layer, bound,
       CASE
           WHEN bound = 'ofm' OR (bound = 'data' AND stall_pct IS NULL) THEN 'L3-L2'
           WHEN bound IN ('ifm', 'weights', 'data') AND limited_read IS NOT NULL THEN 'L3-L2'
           WHEN bound IN ('ifm', 'weights') AND missing_reads IS NULL THEN 'L2-L1'
       END AS level,
       cycles,
       round(cycles * greatest(coalesce(active_pct, 100) - stall_pct, 0 * stall_pct) / 100) AS compute_cycles,
       round(cycles * stall_pct / 100) AS stall_cycles,
       concat(CASE
           WHEN stall_pct IS NULL THEN concat(
               coalesce(limited_read || ', but no', limited_write || ', but no', 'No'),
               ' core stall was measured',
               CASE WHEN NOT has_stalls THEN '; ' || for_stalls
                    ELSE concat(' in a steady inference of this layer; the run''s counters cover only the warm-up or other layers, ',
                                'or did not line up with the timers') END)
           WHEN bound = 'compute' THEN concat(stalls, ', under the ', percent(setting('stall_pct')), ' threshold')
           WHEN bound = 'unknown' THEN concat(
               stalls, ', but not every kind of stall was measured; ', for_stalls)
           WHEN bound IN ('l1_conflict', 'stream', 'cascade') THEN concat(
               stalls, ', ', percent(largest_pct), ' on ',
               CASE bound WHEN 'l1_conflict' THEN 'bank conflicts in its own memory' WHEN 'stream' THEN 'a stream' ELSE 'the cascade' END)
           WHEN bound IN ('ifm', 'weights') THEN concat(
               stalls, ', ', percent(operand_pct), ' waiting for ', CASE bound WHEN 'ifm' THEN 'its input' ELSE 'weights' END,
               coalesce(', and ' || limited_read, '; for the level, ' || for_reads,
                        ', and no DDR read channel is limited'))
           WHEN bound = 'ofm' THEN concat(stalls, ', ', percent(lock_stall_pct), ' on locks, and ', limited_write)
           ELSE concat(
               stalls, ', ', percent(lock_stall_pct), ' on locks, ',
               CASE WHEN operand_pct IS NULL THEN concat('for an operand that was not measured (', for_operands, ')')
                    ELSE 'mostly for neither input nor weights' END,
               coalesce(', and ' || limited_read,
                        '; for the level, ' || for_channels,
                        ', and no DDR channel is limited'))
       END, '.') AS reason,
       stall_pct, memory_stall_pct, stream_stall_pct, cascade_stall_pct, lock_stall_pct, ifm_wait_pct, weights_wait_pct,
       core_tiles, op_type, mean_us, share_pct, ordinal,
       CASE
           WHEN stall_pct IS NULL THEN CASE WHEN NOT has_stalls THEN 'stalls' END
           WHEN bound = 'unknown' THEN 'stalls'
           WHEN limited_read IS NOT NULL THEN NULL
           WHEN bound IN ('ifm', 'weights') AND missing_reads IS NOT NULL THEN 'channels'
           WHEN bound = 'data' AND coalesce(missing_reads, missing_writes) IS NOT NULL THEN 'channels'
       END AS lacks,
       way AS counters_from
FROM judged
