//! What only trtexec's profiles hold.

use crate::table::table;

table! {
    /// One row per row of a TensorRT profile, with the tool's own figures.
    tensorrt_layers: TensorrtLayerRow<'a> {
        /// The run of trtexec.
        timeline: &'a str,
        /// The layer.
        layer: &'a str,
        /// The iterations that were profiled.
        iterations: i64,
        /// Its average time.
        average_ns: Option<i64>,
        /// Its median time, from TensorRT 8.4 on.
        median_ns: Option<i64>,
        /// The DLA's subgraph that this row waits for, and which has its time in `layer_executions`.
        waits_for: Option<&'a str>,
    }
}
