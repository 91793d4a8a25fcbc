//! What only QNN's profiles hold.

use crate::table::table;

table! {
    /// One row per figure that QNN gives for a whole call. The times nest or overlap, so never add them.
    qnn_events: QnnEventRow<'a> {
        /// The graph's timeline.
        timeline: &'a str,
        /// The call.
        inference: i32,
        /// The figure, as in `Accelerator (execute) time`.
        event: &'a str,
        /// Its value.
        value: i64,
        /// `us`, `cycles`, `count` or `bytes`.
        unit: &'a str,
    }
}

table! {
    /// One row per operation in a QHAS summary, which describes the first inference.
    qnn_ops: QnnOpRow<'a> {
        /// The graph's timeline.
        timeline: &'a str,
        /// The operation, named as its layer is.
        layer: &'a str,
        /// Its type.
        op_type: Option<&'a str>,
        /// Its cycles, added over the units that work in parallel.
        cycles: i64,
        /// Their part of all such cycles.
        cycles_pct: Option<f64>,
        /// Its cycles on the dominant path, which are those that delay the result.
        path_cycles: Option<i64>,
        /// Their part of that path.
        path_pct: Option<f64>,
        /// What it read from DRAM.
        dram_read_bytes: Option<i64>,
        /// What it wrote there.
        dram_write_bytes: Option<i64>,
        /// What it read from the NPU's own memory.
        vtcm_read_bytes: Option<i64>,
        /// What it wrote there.
        vtcm_write_bytes: Option<i64>,
    }
}

table! {
    /// One row per unit of a Hexagon NPU in a QHAS summary.
    qnn_units: QnnUnitRow<'a> {
        /// The graph's timeline.
        timeline: &'a str,
        /// `HMX` for the matrix unit, or `HVX` for a vector unit.
        unit: &'a str,
        /// Its thread.
        tid: i64,
        /// The cycles in which it worked.
        cycles: i64,
        /// Their part of the inference.
        busy_pct: Option<f64>,
        /// What it read from DRAM.
        dram_read_bytes: Option<i64>,
        /// What it wrote there.
        dram_write_bytes: Option<i64>,
    }
}
