-- @title Compute and stalls per layer, in cycles
-- @empty No core stall was measured. Set aie_tile to compute_io_bound under profiling_runtime_config.control_instrumentation in vitisai_config.json. Most Ryzen AI runtimes offer no counters; given the model, `vaisql report roofline` estimates what limits each layer.
-- @elsewhere The files of TOOL have no counters of stalls or of waits for memory. Given the model (--onnx), `vaisql report roofline` estimates what limits each layer.
-- @footnote The input's and the weights' waits are lock stalls. Kinds of stall can overlap, so a bar may exceed its layer's cycles.
SELECT timeline, layer, concat_ws(' on ', bound, level) AS cause, cycles, compute_cycles,
       cycles * ifm_wait_pct / 100 AS input_wait_cycles,
       cycles * weights_wait_pct / 100 AS weights_wait_cycles,
       cycles * greatest(lock_stall_pct - coalesce(ifm_wait_pct, 0) - coalesce(weights_wait_pct, 0), 0 * lock_stall_pct) / 100 AS other_lock_cycles,
       cycles * memory_stall_pct / 100 AS memory_stall_cycles,
       cycles * stream_stall_pct / 100 AS stream_stall_cycles,
       cycles * cascade_stall_pct / 100 AS cascade_stall_cycles,
       CASE WHEN memory_stall_pct + stream_stall_pct + cascade_stall_pct + lock_stall_pct IS NULL
           THEN cycles * greatest(stall_pct - coalesce(memory_stall_pct, 0) - coalesce(stream_stall_pct, 0)
                                  - coalesce(cascade_stall_pct, 0)
                                  - coalesce(lock_stall_pct, coalesce(ifm_wait_pct, 0) + coalesce(weights_wait_pct, 0)), 0) / 100
       END AS unsplit_stall_cycles
FROM measured_boundness
WHERE run_id = $run AND stall_pct IS NOT NULL
ORDER BY timeline, cycles DESC, ordinal
