//! What Intel's tools record beyond the common model: OpenVINO, its NPU's tasks, and VTune.

use crate::table::table;

table! {
    /// One row per layer and infer request of an OpenVINO report, as written. `layer_executions` has
    /// the mean over the requests.
    openvino_counters: OpenvinoCounterRow<'a> {
        /// The timeline.
        timeline: &'a str,
        /// The infer request, from 0. An average report has one.
        request: i32,
        /// The layer.
        layer: &'a str,
        /// `EXECUTED`, `NOT_RUN` or `OPTIMIZED_OUT`.
        status: &'a str,
        /// The operator type.
        layer_type: &'a str,
        /// The kernel; on an NPU, the engine.
        exec_type: &'a str,
        /// The layer's mean time. On an NPU these overlap.
        real_ns: i64,
        /// The host's time. On an NPU it is the summed busy time of the engines.
        cpu_ns: Option<i64>,
    }
}

table! {
    /// One row per task in an Intel NPU's trace. Leave out variants when you add up.
    npu_tasks: NpuTaskRow<'a> {
        /// The timeline.
        timeline: &'a str,
        /// The layer that it works for.
        layer: &'a str,
        /// Its full name.
        task: &'a str,
        /// `DPU` (Intel's matrix engine), `SW` (the Shave cores), `DMA` or `M2I`.
        engine: &'a str,
        /// The cluster that it runs on, or copies for.
        cluster: Option<i32>,
        /// A lane of its engine and cluster in which no tasks overlap. It is no core.
        lane: i32,
        /// True for a part of a DPU task, which has a row of its own.
        is_variant: bool,
        /// Its start, from the start of the timeline.
        start_ns: i64,
        /// Its length.
        duration_ns: i64,
        /// For a software task, the cycles in which its core was active.
        active_cycles: Option<i64>,
        /// The cycles in which it was stalled.
        stall_cycles: Option<i64>,
    }
}

table! {
    /// One row per table of a VTune report or summary, even an empty one.
    vtune_tables: VtuneTableRow<'a> {
        /// Its number within the run, from 0.
        table_id: i32,
        /// The file it came from.
        file: &'a str,
        /// Its title in a summary.
        title: Option<&'a str>,
        /// What its rows are, such as `Function` or `Computing Task`.
        grouped_by: &'a str,
        /// The timeline whose layers its rows became.
        timeline: Option<&'a str>,
        /// Its columns, with the first and with any repeats.
        column_count: i32,
        /// Its rows.
        row_count: i32,
    }
}

table! {
    /// One row per row of a VTune table. `vtune_metrics` has its cells.
    vtune_rows: VtuneEntryRow<'a> {
        /// Its table.
        table_id: i32,
        /// Its number within the run, from 0.
        row_id: i32,
        /// The function, kernel or task. Names repeat, and those in brackets are made up by VTune.
        name: &'a str,
        /// Its depth in a call tree; otherwise 0.
        depth: i32,
        /// The program or library that holds it.
        module: Option<&'a str>,
        /// Its own time in the whole collection, summed over threads.
        total_ns: Option<i64>,
        /// How often it ran.
        calls: Option<i64>,
    }
}

table! {
    /// One row per cell of a VTune table, line of a summary, or setting of a result folder.
    vtune_metrics: VtuneMetricRow<'a> {
        /// The file it came from.
        file: &'a str,
        /// Its row in `vtune_rows`. NULL for a line or a setting.
        row_id: Option<i32>,
        /// The row's name; for a summary's line, those it is nested under, joined by ` > `. For a setting,
        /// `result`, `workload` or `context`.
        name: Option<&'a str>,
        /// VTune's name for it. After a colon comes a part of what stands before it.
        metric: &'a str,
        /// Its value in seconds, bytes, hertz or percent, or as the name says.
        value: Option<f64>,
        /// The cell as written. NULL if it is empty.
        text: Option<&'a str>,
    }
}

table! {
    /// One row per message in a VTune result's log, or printed around a report.
    vtune_messages: VtuneMessageRow<'a> {
        /// The file it came from.
        file: &'a str,
        /// Its place in the file, from 0.
        ordinal: i32,
        /// The step of the collection.
        stage: Option<&'a str>,
        /// 1 for information, 2 for a warning and 16 for a timing.
        severity_code: Option<i32>,
        /// What it says.
        message: &'a str,
    }
}
