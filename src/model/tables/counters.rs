//! What a device's hardware counters measured during each layer.

use crate::table::table;

table! {
    /// One row per layer execution, tile and counter, from a trace or a dtrace dump. A measured
    /// zero is a row; a counter that was not measured has none.
    layer_counters: CounterRow<'a> {
        /// The clock the execution was timed on.
        timeline: Option<&'a str>,
        /// The inference. NULL, like `layer`, when the counters did not line up with the timers.
        inference: Option<i32>,
        /// The layer.
        layer: Option<&'a str>,
        /// The row of `layer_executions`.
        execution_id: Option<i64>,
        /// The tile's column: physical in a trace, and within the partition in a dump.
        tile_col: Option<i32>,
        /// The tile's row. Shims are in row 0.
        tile_row: Option<i32>,
        /// `read0`, `read1`, `write0` or `write1` for a shim; NULL for a core.
        channel: Option<&'a str>,
        /// For a core: `total`, `stall`, `memory_stall`, `stream_stall`, `cascade_stall`,
        /// `lock_stall`, `ifm_wait`, `weights_wait` or `ofm_wait`. For a shim: `running`, `lock_wait`,
        /// `ddr_wait` or `l2_wait`. Others keep their own names.
        counter: &'a str,
        /// The cycles counted.
        cycles: i64,
        /// The cycles in which the counter was watched: the part of the execution that a trace
        /// covers, or the time between two samples.
        window_cycles: i64,
        /// The data that a shim's `running` cycles moved, where the port's width is known.
        bytes: Option<i64>,
        /// True for a `stall` that leaves out some kinds of stall, and so is a lower bound.
        is_partial: bool,
        /// `trace` or `dtrace`.
        source: &'a str,
        /// For a trace, the module that traced it.
        module: Option<&'a str>,
        /// For dtrace, the dump's place in time order, from 0.
        dump: Option<i32>,
        /// For dtrace, the sample that ends the window, from 0.
        sample: Option<i32>,
    }
}

table! {
    /// `layer_counters` added up over the steady inferences: one row per layer, tile and counter.
    counter_totals: CounterTotalRow<'a> {
        /// The clock.
        timeline: Option<&'a str>,
        /// The layer. NULL for counters that did not line up with the timers, which all count.
        layer: Option<&'a str>,
        /// The tile's column.
        tile_col: Option<i32>,
        /// The tile's row.
        tile_row: Option<i32>,
        /// The DDR channel, for a shim.
        channel: Option<&'a str>,
        /// The counter.
        counter: &'a str,
        /// For a trace, the module that traced it.
        module: Option<&'a str>,
        /// The rows that were added up. 0 if it was measured only in a warm-up or an incomplete inference.
        executions: i64,
        /// The cycles counted.
        cycles: Option<i64>,
        /// The cycles in which the counter was watched.
        window_cycles: Option<i64>,
        /// The data moved.
        bytes: Option<i64>,
        /// True for a `stall` that leaves out some kinds of stall.
        is_partial: bool,
    }
}
