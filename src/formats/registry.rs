//! Recognises a file by its content, since people rename files. The usual name counts only when
//! the content says nothing, so that an empty or mangled file is reported and not overlooked.

use std::borrow::Cow;
use std::sync::LazyLock;

use glob::Pattern;

use super::compiler::{buffer_info, config, context, ep_report, fused_graph, node_lists, pass_summary};
use super::npu_tasks::{json_form, text_form};
use super::openvino::{console, counters_csv, counters_json, graph, report};
use super::vtune::{result_folder, summary_csv, summary_text, tabular};
use super::{
    aie_config, aie_trace, declined, dtrace, host_timers, id_map, layer_names, ort, popvision, timers, vaiml_names,
    xrt_summary,
};

/// How much of a file is looked at to recognise it.
pub(crate) const HEAD_BYTES: u64 = 32 << 10;

/// What a format contributes to a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Written while the model runs. Never taken from a design folder.
    Measurement,
    /// Written when the model is compiled. Enough for a run, though one with no times.
    Compiler,
    /// Of use only beside a measurement.
    Companion,
    /// Known, and not read. The user is told what to export instead.
    Declined,
}

macro_rules! formats {
    ($($format:ident $name:literal $version:literal $role:ident, $by_content:expr, $usual_name:literal;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Format { $($format,)+ }

        const REGISTRY: &[Entry] = &[$(Entry {
            format: Format::$format,
            name: $name,
            version: $version,
            role: Role::$role,
            by_content: $by_content,
            usual_name: $usual_name,
        },)+];
    };
}

// The first match wins. Raise a version when the same file would give other rows, so that stored runs are read again.
formats! {
    Timers "record_timer_ts" 1 Measurement, timers::recognise, "record_timer_ts*.json";
    OrtProfile "onnxruntime_profile" 2 Measurement, ort::recognise, "onnxruntime_*profile*.json";
    InferenceTimers "record_timer_inference" 1 Measurement, host_timers::recognise_inference, "record_timer_inference*.json";
    SubgraphTimers "record_timer_subgraph" 1 Measurement, host_timers::recognise_subgraph, "record_timer_subgraph_cpu_ts*.json";
    PartitionTimers "record_timer_partition" 1 Measurement, host_timers::recognise_partition, "record_timer_vaip_vaiml_par_*.json";
    Trace "aie_trace" 2 Measurement, aie_trace::recognise, "aie_trace*.txt";
    TraceConfig "aie_event_runtime_config" 1 Companion, aie_config::recognise, "aie_event_runtime_config*.json";
    DtracePython "dtrace_dump_py" 2 Measurement, dtrace::recognise_python, "dtrace_dump*.py";
    DtraceJson "dtrace_dump_json" 2 Measurement, dtrace::recognise_json, "dtrace_dump*.json";
    DtraceScript "aie_dtrace_script" 1 Companion, dtrace::recognise_script, "aie_dtrace*.ct";
    DispatchMap "dd_timestamp_info" 1 Companion, id_map::recognise_dispatch, "dd_timestamp_info*.json";
    DpuMap "dpu_timestamp_info" 2 Companion, id_map::recognise_dpu, "dpu_timestamp_info*.json";
    BufferInfo "buffer_info" 1 Compiler, buffer_info::recognise, "buffer_info.json";
    VaimlNames "layer_name_map" 1 Compiler, vaiml_names::recognise_names, "layer_name_map*.json";
    VaimlTimers "aie_record_timer" 1 Compiler, vaiml_names::recognise_timers, "aie_record_timer*.json";
    LayerNames "layer_names" 1 Companion, layer_names::recognise, "layer_names*.csv";
    Context "context" 2 Compiler, context::recognise, "";
    EpReport "vitisai_ep_report" 2 Compiler, ep_report::recognise, "vitisai_ep_report*.json";
    FusedGraph "fused_viz" 1 Compiler, fused_graph::recognise, "fused*viz.json";
    VitisConfig "vitisai_config" 1 Compiler, config::recognise, "vitisai_config*.json";
    FinalSummary "final_pass_summary" 2 Compiler, pass_summary::recognise_final, "final-vaiml-pass-summary.txt";
    PreliminarySummary "preliminary_pass_summary" 2 Compiler, pass_summary::recognise_preliminary, "*vaiml-pass-summary.txt";
    Gops "gops" 2 Compiler, node_lists::recognise_work, "gops.csv";
    PartitionTrace "graph_partition_trace" 2 Compiler, node_lists::recognise_placement, "graph_partition_trace.csv";
    UnsupportedOps "unsupported_ops" 1 Compiler, node_lists::recognise_reasons, "aie_unsupported*_with_reasons.json";
    XrtSummary "xrt_summary" 1 Companion, xrt_summary::recognise, "";
    CountersCsv "openvino_counters_csv" 2 Measurement, counters_csv::recognise, "benchmark_*_report.csv";
    CountersJson "openvino_counters_json" 2 Measurement, counters_json::recognise, "benchmark_*_report.json";
    BenchmarkCsv "openvino_report_csv" 2 Measurement, report::recognise_csv, "benchmark_report.csv";
    BenchmarkJson "openvino_report_json" 2 Measurement, report::recognise_json, "";
    BenchmarkLog "openvino_console" 2 Measurement, console::recognise, "";
    ExecutionGraph "openvino_exec_graph" 1 Measurement, graph::recognise, "exec_graph*.xml";
    NpuTasksJson "intel_npu_tasks_json" 2 Measurement, json_form::recognise, "";
    NpuTasksText "intel_npu_tasks_text" 1 Measurement, text_form::recognise, "";
    VtuneSummaryCsv "vtune_summary_csv" 2 Measurement, summary_csv::recognise, "";
    VtuneReport "vtune_report" 2 Measurement, tabular::recognise, "";
    VtuneText "vtune_summary_text" 1 Measurement, summary_text::recognise, "";
    VtuneResult "vtune_result" 1 Measurement, result_folder::recognise_result, "*.vtune";
    VtuneLog "vtune_log" 1 Measurement, result_folder::recognise_log, "";
    VtuneCollection "vtune_collection" 1 Measurement, result_folder::recognise_collection, "";
    VtuneContext "vtune_context" 1 Measurement, result_folder::recognise_context, "context_values.cfg";
    PoplarProfile "poplar_profile" 1 Measurement, popvision::recognise, "*.pop";
    PoplarJson "poplar_json" 1 Declined, declined::recognise_poplar_json, "graph.json";
    Pvti "pvti" 1 Declined, |_| false, "*.pvti";
    VtuneDatabase "vtune_database" 1 Declined, |_| false, "dicer.db";
    NpuRaw "intel_npu_raw" 1 Declined, |_| false, "profiling.out";
}

struct Entry {
    format: Format,
    name: &'static str,
    version: i64,
    role: Role,
    by_content: fn(&Head) -> bool,
    /// A pattern in which `*` stands for any text. Empty when the name is too common to go by.
    usual_name: &'static str,
}

impl Format {
    pub(crate) fn by_content(head: &Head) -> Option<Self> {
        REGISTRY.iter().find(|entry| (entry.by_content)(head)).map(|entry| entry.format)
    }

    pub(crate) fn by_name(file_name: &str) -> Option<Self> {
        let file_name = file_name.to_lowercase();
        static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
            Vec::from_iter(REGISTRY.iter().map(|entry| Pattern::new(entry.usual_name).expect("it is a valid pattern")))
        });
        PATTERNS.iter().position(|pattern| pattern.matches(&file_name)).map(|at| REGISTRY[at].format)
    }

    /// The value of `source_files.format`.
    pub(crate) fn name(self) -> &'static str {
        REGISTRY[self as usize].name
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        REGISTRY.iter().find(|entry| entry.name == name).map(|entry| entry.format)
    }

    pub(crate) fn reader_version(self) -> i64 {
        REGISTRY[self as usize].version
    }

    pub(crate) fn role(self) -> Role {
        REGISTRY[self as usize].role
    }
}

/// The start of a file.
pub(crate) struct Head<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) text: Cow<'a, str>,
}

impl<'a> Head<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, text: String::from_utf8_lossy(bytes) }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub(crate) fn is_lfs_pointer(&self) -> bool {
        self.text.starts_with("version https://git-lfs.github.com/spec/")
    }

    pub(crate) fn is_zip(&self) -> bool {
        self.text.starts_with("PK\x03\x04")
    }

    /// The kind of archive that this is, if it is one that is not read.
    pub(crate) fn packing(&self) -> Option<&'static str> {
        let marks: [(usize, &[u8], _); 6] = [
            (257, b"ustar", "tar"),
            (0, b"7z\xbc\xaf\x27\x1c", "7z"),
            (0, b"\xfd7zXZ\0", "xz"),
            (4, b"1AY&SY", "bzip2"),
            (0, b"\x28\xb5\x2f\xfd", "zstd"),
            (0, b"Rar!\x1a\x07", "RAR"),
        ];
        let has = |(at, mark, _): &(usize, &[u8], _)| self.bytes.get(*at..).is_some_and(|rest| rest.starts_with(mark));
        marks.into_iter().find(has).map(|(.., kind)| kind)
    }

    /// Whether this is JSON in which an object has the key. Scripts that mention it do not count.
    pub(super) fn has_key(&self, key: &str) -> bool {
        self.values_of(key).next().is_some()
    }

    /// Whether this is JSON in which the key has the text value.
    pub(super) fn has_pair(&self, key: &str, value: &str) -> bool {
        let quoted = format!("\"{value}\"");
        self.values_of(key).any(|rest| rest.starts_with(&quoted))
    }

    /// The text from each value of the key onwards.
    pub(super) fn values_of(&self, key: &str) -> impl Iterator<Item = &str> {
        let is_json = self.text.trim_start().starts_with(['{', '[']);
        let text = if is_json { self.text.as_ref() } else { "" };
        let quoted = format!("\"{key}\"");
        let ends: Vec<usize> = text.match_indices(&quoted).map(|(at, _)| at + quoted.len()).collect();
        ends.into_iter().filter_map(move |end| Some(text[end..].trim_start().strip_prefix(':')?.trim_start()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_decides_and_a_script_that_mentions_a_key_is_no_capture() {
        let recognise = |text: &str| Format::by_content(&Head::new(text.as_bytes()));
        assert_eq!(recognise(r#"{"header": {}, "record_timer_ts" : []}"#), Some(Format::Timers));
        assert_eq!(recognise(r#"data = {"record_timer_ts": []}"#), None);
        assert_eq!(recognise(r#"{"files": ["record_timer_ts"]}"#), None);
        assert_eq!(recognise(r#"[{"cat": "Session", "dur": 1, "ts": 0}]"#), Some(Format::OrtProfile));
        assert_eq!(recognise(r#"[{"cat": "cpu_op", "dur": 1, "ts": 0}]"#), None);
    }

    #[test]
    fn usual_names_match_loosely() {
        assert_eq!(Format::by_name("Record_Timer_TS_12.json"), Some(Format::Timers));
        assert_eq!(Format::by_name("onnxruntime_run_profile_2026.json"), Some(Format::OrtProfile));
        assert_eq!(Format::by_name("record_timer_ts.py"), None);
    }
}
