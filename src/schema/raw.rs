//! The records as the files hold them, stamped with what ingest worked out.

use super::table;

table! {
    /// One row per record of a timer file.
    timer_records: TimerRecordRow<'a> {
        /// The timeline that the file became.
        timeline: &'a str,
        /// The buffer segment, from 0. Versal writes one per microcontroller; layers are timed
        /// from segment 0.
        segment: i32,
        /// The record's place in time order within its segment, from 0.
        sequence: i32,
        /// Its place in the file, from 0. This differs from `sequence` when the ring wrapped.
        position: i32,
        /// The timer id.
        id: i64,
        /// The hardware counter, with 32-bit overflow undone.
        cycle: i64,
        /// The inference it belongs to. NULL in a segment whose ids differ from those of segment 0.
        inference: Option<i32>,
        /// The layer that it ends, or else starts.
        layer: Option<&'a str>,
        /// If it ends a span of that layer, the span's length in this segment.
        span_cycles: Option<i64>,
    }
}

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

table! {
    /// One row per occurrence of a phase, or of a section of one, in the runtime's host timers.
    /// Add up `self_ns` within one `source`: the sources describe the same work at other levels.
    host_timers: HostTimerRow<'a> {
        /// The file it came from.
        file: &'a str,
        /// The kind of file: `inference`, `subgraph`, `partition` or `benchmark_app`.
        source: &'a str,
        /// The phase, such as `ExecuteRunner execution`.
        phase: &'a str,
        /// The section of the phase, such as `Kernel Execution`. NULL for the phase itself.
        section: Option<&'a str>,
        /// The partition, where the file names one; for a further run of benchmark_app, its timeline.
        subgraph: Option<&'a str>,
        /// Which occurrence of the phase in the file, from 0.
        occurrence: i32,
        /// The start as the file gives it. Its origin is not known.
        start_ns: Option<i64>,
        /// The length, with the phase's sections.
        duration_ns: Option<i64>,
        /// The length without sections. NULL for a row that repeats time counted elsewhere.
        self_ns: Option<i64>,
        /// All other fields, as JSON with sorted keys.
        args: Option<&'a str>,
    }
}
