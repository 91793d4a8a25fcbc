//! AMD's NPUs: timers, AI Engine traces, dtrace dumps, host timers and the compiler's files. Traces and
//! dumps are clipped to the timers' layers, so they are all one reader.

mod array;
mod compiler;
mod counter_names;
mod counter_totals;
mod dtrace;
mod host;
mod newest;
pub(crate) mod parse;
pub(crate) mod tables;
mod timers;
mod trace;

pub(crate) use trace::TraceOptions;

use super::{Format, Habits, Input, Outline, Rank, Reader, Sitting, Source, formats};
use crate::error::Result;
use crate::parse::Damage;
use crate::table::{Row, Table};
use counter_totals::CounterWriter;
use parse::aie_events::Generation;
use parse::compiler::{buffer_info, config, context, ep_report, fused_graph, node_lists, pass_summary};
use parse::{aie_config, aie_trace, host_timers, id_map, layer_names, vaiml_names, xrt_summary};

/// These parse into a few bytes a value. The largest real timer file has a twentieth of this.
const MOST_READINGS: usize = 20_000_000;

formats! {
    TIMERS "record_timer_ts" 1 Measurement, parse::timers::recognise, "record_timer_ts*.json", most_values: MOST_READINGS;
    INFERENCE_TIMERS "record_timer_inference" 1 Measurement, host_timers::recognise_inference, "record_timer_inference*.json", gives_times: false;
    SUBGRAPH_TIMERS "record_timer_subgraph" 1 Measurement, host_timers::recognise_subgraph, "record_timer_subgraph_cpu_ts*.json", gives_times: false;
    PARTITION_TIMERS "record_timer_partition" 1 Measurement, host_timers::recognise_partition, "record_timer_vaip_vaiml_par_*.json", gives_times: false;
    TRACE "aie_trace" 2 Measurement, aie_trace::recognise, "aie_trace*.txt", gives_times: false, may_be_empty: true;
    TRACE_CONFIG "aie_event_runtime_config" 1 Companion, aie_config::recognise, "aie_event_runtime_config*.json";
    DTRACE_PYTHON "dtrace_dump_py" 2 Measurement, parse::dtrace::recognise_python, "dtrace_dump*.py", gives_times: false, most_values: MOST_READINGS;
    DTRACE_JSON "dtrace_dump_json" 2 Measurement, parse::dtrace::recognise_json, "dtrace_dump*.json", gives_times: false;
    DTRACE_SCRIPT "aie_dtrace_script" 1 Companion, parse::dtrace::recognise_script, "aie_dtrace*.ct";
    DISPATCH_MAP "dd_timestamp_info" 1 Companion, id_map::recognise_dispatch, "dd_timestamp_info*.json";
    DPU_MAP "dpu_timestamp_info" 2 Companion, id_map::recognise_dpu, "dpu_timestamp_info*.json";
    BUFFER_INFO "buffer_info" 1 Compiler, buffer_info::recognise, "buffer_info.json";
    VAIML_NAMES "layer_name_map" 1 Compiler, vaiml_names::recognise_names, "layer_name_map*.json";
    VAIML_TIMERS "aie_record_timer" 1 Compiler, vaiml_names::recognise_timers, "aie_record_timer*.json";
    LAYER_NAMES "layer_names" 1 Companion, layer_names::recognise, "layer_names*.csv", is_typed_by_hand: true;
    CONTEXT "context" 3 Compiler, context::recognise, "";
    EP_REPORT "vitisai_ep_report" 2 Compiler, ep_report::recognise, "vitisai_ep_report*.json";
    FUSED_GRAPH "fused_viz" 1 Compiler, fused_graph::recognise, "fused*viz.json";
    VITIS_CONFIG "vitisai_config" 1 Compiler, config::recognise, "vitisai_config*.json", is_typed_by_hand: true;
    FINAL_SUMMARY "final_pass_summary" 3 Compiler, pass_summary::recognise_final, "final-vaiml-pass-summary.txt";
    PRELIMINARY_SUMMARY "preliminary_pass_summary" 2 Compiler, pass_summary::recognise_preliminary, "*vaiml-pass-summary.txt";
    GOPS "gops" 2 Compiler, node_lists::recognise_work, "gops.csv";
    PARTITION_TRACE "graph_partition_trace" 2 Compiler, node_lists::recognise_placement, "graph_partition_trace.csv";
    UNSUPPORTED_OPS "unsupported_ops" 1 Compiler, node_lists::recognise_reasons, "aie_unsupported*_with_reasons.json";
    XRT_SUMMARY "xrt_summary" 1 Companion, xrt_summary::recognise, "", is_of_a_process: true;
}

#[derive(Debug)]
pub(super) struct Amd;

impl Reader for Amd {
    fn rank(&self) -> Rank {
        Rank::Device
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[
            tables::AieEventRow::TABLE,
            tables::AiePcEventRow::TABLE,
            tables::AieSegmentRow::TABLE,
            tables::TimerRecordRow::TABLE,
            tables::BufferRow::TABLE,
        ]
    }

    fn habits(&self) -> Habits {
        Habits {
            tool: Some(super::Tool::VITIS_AI),
            wrappers: &[r"^subgraph_\(([^()]+)\)", r"_vaip_\d+"],
            generic_names: &["vai_profile", "vaiprofile_data", "record_timer_*"],
            incidental_settings: &["ai_analyzer", "profiling", "keep_outputs", "logging_level"],
            ..Habits::default()
        }
    }

    fn sittings<'a>(&self, sources: &[&'a Source]) -> Vec<Sitting<'a>> {
        newest::sittings(sources)
    }

    fn skip_older(&self, sources: &mut [&mut Source]) {
        newest::skip_older(sources);
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let mut outline = Outline::default();
        let graph_path = compiler::read(input, &mut outline);
        let stamps = timers::read(input, &mut outline);
        let is_versal_2 = outline.facts.device.as_deref() == Some("VE2");
        let generation = input.hints.trace.generation.or(is_versal_2.then_some(Generation::Aie2ps));
        let traces = trace::read(input, &mut outline, generation)?;
        compiler::drop_if_foreign(input, &mut outline, graph_path);
        array::name(&mut outline.facts);

        outline.write_later(move |timelines, input, out| {
            let mut counters = CounterWriter::new(out);
            trace::write(traces, timelines, &mut counters)?;
            dtrace::write(input, timelines, &stamps, generation, &mut counters)?;
            counters.write_totals()?;
            host::write(input, out)
        });
        Ok(outline)
    }
}

/// Whether the text is sound as a file of the format `LAYER_NAMES`.
pub(crate) fn check_layer_names(text: &str) -> Result<(), Damage> {
    layer_names::parse(text).map(drop)
}
