//! Intel's tools: OpenVINO's benchmark_app, its NPU's task trace, and VTune.

mod newest;
mod npu_tasks;
mod openvino;
pub(crate) mod parse;
pub(crate) mod tables;
mod vtune;

use super::{Format, Habits, Input, Outline, Rank, Reader, Source, formats};
use crate::error::Result;
use crate::table::{Row, Table};
use parse::npu_tasks::{json_form, text_form};
use parse::openvino::{console, counters_csv, counters_json, graph, report};
use parse::vtune::{result_folder, summary_csv, summary_text, tabular};

const VTUNE_EXPORT: &str = "export it with `vtune -report summary -r DIR -report-output summary.txt` and `vtune -report hotspots -r DIR -format csv -report-output hotspots.csv` (for GPU kernels, add `-group-by computing-task`), and ingest those";

formats! {
    PROVIDER_CSV "openvino_provider_csv" 1 Measurement, parse::openvino::provider_csv::recognise, "*_perf_count_*.csv";
    COUNTERS_CSV "openvino_counters_csv" 2 Measurement, counters_csv::recognise, "benchmark_*_report.csv";
    COUNTERS_JSON "openvino_counters_json" 2 Measurement, counters_json::recognise, "benchmark_*_report.json";
    BENCHMARK_CSV "openvino_report_csv" 2 Measurement, report::recognise_csv, "benchmark_report.csv";
    BENCHMARK_JSON "openvino_report_json" 2 Measurement, report::recognise_json, "";
    BENCHMARK_LOG "openvino_console" 2 Measurement, console::recognise, "";
    EXECUTION_GRAPH "openvino_exec_graph" 1 Measurement, graph::recognise, "exec_graph*.xml";
    NPU_TASKS_JSON "intel_npu_tasks_json" 2 Measurement, json_form::recognise, "";
    NPU_TASKS_TEXT "intel_npu_tasks_text" 1 Measurement, text_form::recognise, "";
    VTUNE_SUMMARY_CSV "vtune_summary_csv" 2 Measurement, summary_csv::recognise, "";
    VTUNE_REPORT "vtune_report" 2 Measurement, tabular::recognise, "";
    VTUNE_TEXT "vtune_summary_text" 1 Measurement, summary_text::recognise, "";
    VTUNE_RESULT "vtune_result" 1 Measurement, result_folder::recognise_result, "*.vtune", gives_times: false;
    VTUNE_LOG "vtune_log" 1 Measurement, result_folder::recognise_log, "", gives_times: false;
    VTUNE_COLLECTION "vtune_collection" 1 Measurement, result_folder::recognise_collection, "", gives_times: false;
    VTUNE_CONTEXT "vtune_context" 1 Measurement, result_folder::recognise_context, "context_values.cfg", gives_times: false;
    VTUNE_DATABASE "vtune_database" 1 Declined, |_| false, "dicer.db",
        is_last_resort: true, advice: Some(["VTune's own database, whose layout is not public", VTUNE_EXPORT]);
    NPU_RAW "intel_npu_raw" 1 Declined, |_| false, "profiling.out", advice: Some([
        "an Intel NPU's RAW profile, which means nothing without the compiled model",
        "run again with NPU_PRINT_PROFILING=JSON, and ingest the profiling.json that it writes",
    ]);
}

#[derive(Debug)]
pub(super) struct Intel;

impl Reader for Intel {
    fn rank(&self) -> Rank {
        Rank::Tool
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[
            tables::OpenvinoCounterRow::TABLE,
            tables::NpuTaskRow::TABLE,
            tables::VtuneTableRow::TABLE,
            tables::VtuneEntryRow::TABLE,
            tables::VtuneMetricRow::TABLE,
            tables::VtuneMessageRow::TABLE,
        ]
    }

    fn habits(&self) -> Habits {
        Habits {
            tool: Some(super::Tool::new("Intel's tools", "metrics")),
            wrappers: &["/WithoutBiases"],
            generic_names: &["profiling", "console", "exec_graph", "benchmark_*"],
            workload: &["batch size", "batch_size", "option.shape", "option.data_shape"],
            ..Habits::default()
        }
    }

    fn skip_older(&self, sources: &mut [&mut Source]) {
        newest::skip_older(sources);
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let mut outline = Outline::default();
        openvino::read(input, &mut outline);
        npu_tasks::read(input, &mut outline);
        vtune::read(input, &mut outline);
        Ok(outline)
    }
}
