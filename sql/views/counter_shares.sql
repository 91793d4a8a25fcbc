-- Each counter per layer and tile, over the steady inferences of every member. This is where passes
-- merge: by layer, never by time, and each share against the windows that it was measured in.
--
-- run_id         The capture or merged run.
-- timeline       The clock.
-- layer          The layer. NULL for counters that did not line up with the timers.
-- tile_col       The tile's column.
-- tile_row       The tile's row.
-- channel        The DDR channel, for a shim.
-- counter        The counter.
-- module         The module that traced it.
-- executions     The executions in which it was measured.
-- cycles         The cycles counted in them.
-- window_cycles  The cycles in which it was watched.
-- share_pct      The first over the second.
-- bytes          The data moved.
-- window_us      The time in which it was watched.
-- is_partial     True for a `stall` that leaves out some kinds.
--
-- @compute once
SELECT m.run_id, c.timeline, c.layer, c.tile_col, c.tile_row, c.channel, c.counter, min(c.module) AS module,
       sum(c.executions) AS executions,
       sum(c.cycles) AS cycles,
       sum(c.window_cycles) AS window_cycles,
       100e0 * sum(c.cycles) / nullif(sum(c.window_cycles), 0) AS share_pct,
       sum(c.bytes) AS bytes,
       sum(c.window_cycles / t.clock_mhz) AS window_us,
       bool_or(c.is_partial) AS is_partial
FROM run_members m
JOIN counter_totals c ON c.run_id = m.member_id
LEFT JOIN timelines t ON t.run_id = c.run_id AND t.timeline = c.timeline
WHERE c.executions > 0
GROUP BY m.run_id, c.timeline, c.layer, c.tile_col, c.tile_row, c.channel, c.counter
