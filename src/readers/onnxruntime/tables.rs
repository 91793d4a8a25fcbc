//! The events as the profile holds them, stamped with their inference and layer.

use crate::table::table;

table! {
    /// One row per event of an ONNX Runtime profile. Events nest, so do not add them up.
    ort_events: OrtEventRow<'a> {
        /// The timeline that the file is part of.
        timeline: &'a str,
        /// The inference, for `model_run` and `_kernel_time` events and whatever else lies in one.
        inference: Option<i32>,
        /// The layer, for a `_kernel_time` event.
        layer: Option<&'a str>,
        /// The row of `layer_executions` that the event became.
        execution_id: Option<i64>,
        /// `Session`, `Node`, `Kernel` or `Api`.
        cat: &'a str,
        /// The event's name, with its suffix.
        name: &'a str,
        /// The process id.
        pid: i64,
        /// The thread id.
        tid: i64,
        /// The start, from the start of the timeline.
        ts_us: i64,
        /// The length.
        dur_us: i64,
        /// The operator type, or the generated name of a fused partition.
        op_name: Option<&'a str>,
        /// The execution provider.
        provider: Option<&'a str>,
        /// The node's index in its own graph (`graph_index` before release 1.14).
        node_index: Option<i64>,
        /// Input types and shapes, as JSON.
        input_type_shape: Option<&'a str>,
        /// Output types and shapes, as JSON.
        output_type_shape: Option<&'a str>,
        /// The node's place in the execution plan, before release 1.14.
        exec_plan_index: Option<i64>,
        /// Bytes of variable inputs.
        activation_size: Option<i64>,
        /// Bytes of constant inputs.
        parameter_size: Option<i64>,
        /// Bytes of outputs.
        output_size: Option<i64>,
        /// The allocator's level after the node.
        mem_bytes_in_use: Option<i64>,
        /// The same without padding.
        mem_bytes_requested_in_use: Option<i64>,
        /// Bytes that the allocator holds.
        mem_arena_held: Option<i64>,
        /// The allocator's high-water mark so far, which is not this node's peak.
        mem_in_use_peak: Option<i64>,
        /// The change in `mem_bytes_in_use` across the node.
        mem_in_use_delta: Option<i64>,
        /// The change in `mem_bytes_requested_in_use`.
        mem_requested_in_use_delta: Option<i64>,
        /// The change in `mem_arena_held`.
        mem_arena_held_delta: Option<i64>,
        /// All other arguments, as JSON with sorted keys.
        args: Option<&'a str>,
    }
}
