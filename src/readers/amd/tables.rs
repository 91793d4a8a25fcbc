//! AMD's own tables: traces, timer records and buffers.

use crate::table::table;

table! {
    /// One row per interval in which a traced event was high. Adjacent pulses merge, so count a
    /// pulse event by its cycles.
    aie_events: AieEventRow<'a> {
        /// The clock.
        timeline: &'a str,
        /// The inference in which the interval starts.
        inference: Option<i32>,
        /// The layer in which it starts. The interval is not clipped; `layer_counters` is.
        layer: Option<&'a str>,
        /// The tile's physical column.
        tile_col: i32,
        /// The tile's row.
        tile_row: i32,
        /// `core`, `memory`, `memtile` or `shim`: where it was traced. XRT traces a core's timed
        /// events in the tile's `memory` module.
        module: &'a str,
        /// The segment of that module's trace, from 0.
        segment: i32,
        /// The trace slot, from 0 to 7.
        slot: i32,
        /// The event's name. NULL when nothing says what the slot holds.
        event: Option<&'a str>,
        /// The first high cycle, from the start of the timeline.
        start_cycle: i64,
        /// The interval's length.
        cycles: i64,
        /// For a lock stall, the port event whose finished transfer ended it.
        woken_by: Option<&'a str>,
        /// The DMA channel that the event is about, such as `s2mm0`, or `read0` on a shim.
        channel: Option<&'a str>,
        /// True when the trace ends, or begins, inside the interval, so that it may be longer.
        is_clipped: bool,
    }
}

table! {
    /// One row per event and frame of a trace in event-PC mode, which has order but no time.
    aie_pc_events: AiePcEventRow<'a> {
        /// The timeline of the trace.
        timeline: &'a str,
        /// The tile's physical column.
        tile_col: i32,
        /// The tile's row.
        tile_row: i32,
        /// Where it was traced.
        module: &'a str,
        /// The segment of that module's trace, from 0.
        segment: i32,
        /// The frame's place in the segment, from 0.
        sequence: i64,
        /// The trace slot, from 0 to 7.
        slot: i32,
        /// The event's name.
        event: Option<&'a str>,
        /// The program counter.
        pc: i32,
        /// The cycles in which the event was high there.
        cycles: i64,
    }
}

table! {
    /// One row per stretch of unbroken trace. Time outside the segments is unknown, and not idle.
    aie_segments: AieSegmentRow<'a> {
        /// The timeline of the trace.
        timeline: &'a str,
        /// The tile's physical column.
        tile_col: i32,
        /// The tile's row.
        tile_row: i32,
        /// `core`, `memory`, `memtile` or `shim`.
        module: &'a str,
        /// Its number among that module's segments, from 0.
        segment: i32,
        /// `event_time` or `event_pc`.
        mode: &'a str,
        /// The module's own timer at the Start frame.
        start_timer: i64,
        /// The same moment from the start of the timeline. The segment covers the cycles after it.
        start_cycle: i64,
        /// How many cycles it covers. NULL in event-PC mode.
        cycles: Option<i64>,
        /// False when it has no Stop frame, because the buffer filled or was not flushed.
        is_stopped: bool,
        /// True when it is a restart after an overrun, so that events are missing before it.
        is_overrun: bool,
    }
}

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
    /// One row per buffer that the VAIML compiler allotted to a layer. How its layers relate to the
    /// timed ones is not known.
    layer_buffers: BufferRow<'a> {
        /// The file it came from; each partition has one.
        file: &'a str,
        /// The layer's place in execution order.
        layer_order: i64,
        /// The compiler's name for the layer.
        layer_object: Option<&'a str>,
        /// Its kernel.
        kernel: Option<&'a str>,
        /// `ifm`, `ifm2` and so on, `wts` or `ofm`.
        buffer: &'a str,
        /// The element type.
        element_type: Option<&'a str>,
        /// Its size in a core's memory, both halves together.
        l1_bytes: Option<i64>,
        /// Its size in the memory tiles.
        l2_bytes: Option<i64>,
        /// Its size in DDR.
        l3_bytes: Option<i64>,
        /// The transfers between DDR and the memory tiles.
        transfers: Option<i64>,
    }
}
