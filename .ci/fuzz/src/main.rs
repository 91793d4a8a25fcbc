//! Fuzzes the parser that `PARSER` names. The product's own files are compiled in, since its parsers
//! are private and know nothing of the store or of SQL.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../../src/capture/mod.rs"]
mod capture;
#[path = "../../../src/error.rs"]
mod error;
#[path = "../../../src/in_use.rs"]
mod in_use;
#[path = "../../../src/model/mod.rs"]
mod model;
#[path = "../../../src/note.rs"]
mod note;
#[path = "../../../src/parallel.rs"]
mod parallel;
#[path = "../../../src/parse/mod.rs"]
mod parse;
#[path = "../../../src/progress.rs"]
mod progress;
#[path = "../../../src/readers/mod.rs"]
mod readers;
#[path = "../../../src/table/mod.rs"]
mod table;
#[path = "../../../src/wording.rs"]
mod wording;

use std::sync::LazyLock;

use parse::Head;
use readers::amd::parse::compiler::*;
use readers::amd::parse::*;
use readers::graphcore::parse as popvision;
use readers::intel::parse::*;
use readers::onnxruntime::parse as ort;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER names a parser"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parse(bytes, &String::from_utf8_lossy(bytes)));

fn parse(mut bytes: &[u8], text: &str) {
    match PARSER.as_str() {
        "recognise" => drop((recognise(&Head::new(bytes)), file_ids::FileIds::of(text), ort::started_at(text), ort::profiles_in(bytes))),
        "timers" => drop(timers::parse(text).map(|it| (it.header.properties(), it.header.written_at(), it.header.segment_capacity()))),
        "id_map" => drop(id_map::parse(text)),
        "vaiml_names" => {
            let (timers, names) = text.split_once('\0').unwrap_or((text, text));
            drop(vaiml_names::parse(timers).and_then(|timers| Ok(vaiml_names::readings(&timers, &vaiml_names::parse(names)?))));
        }
        "host_timers" => drop((host_timers::parse_inference(text), host_timers::parse_subgraph(text), host_timers::parse_partition(text, "x_1.json"))),
        "ort" => drop(ort::Reading::default().read(&mut bytes, |_, _| Ok(()))),
        "onnx" => onnx(bytes),
        "aie_trace" => trace(bytes),
        "aie_config" => drop(aie_config::parse(text)),
        "dtrace" => drop((dtrace::parse_python(text, "d.py"), dtrace::parse_json(&mut bytes, "d.json"), dtrace::parse_metadata(text))),
        "compiler_json" => {
            drop((ep_report::parse(text), context::parse(text), config::parse(text)));
            drop((fused_graph::parse(text), buffer_info::parse(text), node_lists::parse_reasons(text)));
        }
        "small_tables" => {
            drop((node_lists::parse_work(text), node_lists::parse_placement(text), layer_names::parse(text)));
            drop((pass_summary::parse(text), xrt_summary::parse(text)));
        }
        "openvino_counters" => drop((openvino::counters_csv::parse(text), openvino::counters_json::parse(text), openvino::provider_csv::parse(text))),
        "openvino_report" => {
            let reports = [openvino::report::parse_csv(text), openvino::report::parse_json(text)];
            reports.iter().flatten().for_each(|it| drop((it.latency(), it.setup_times(), it.model())));
        }
        "openvino_console" => drop(openvino::console::parse(text)),
        "xml" => drop((openvino::graph::parse(text), vtune::result_folder::parse(text))),
        "npu_tasks" => {
            let traces = [npu_tasks::json_form::parse(text), npu_tasks::text_form::parse(text)];
            traces.iter().flatten().flat_map(|it| &it.tasks).for_each(|it| _ = (it.layer(), it.cluster(), it.end_ns()));
        }
        "vtune_csv" => [vtune::tabular::parse(text), vtune::summary_csv::parse(text)].iter().flatten().for_each(use_tables),
        "vtune_text" => vtune::summary_text::parse(text).iter().for_each(use_tables),
        "vaitrace" => {
            use readers::vaitrace::parse::*;
            drop((text_summary::parse(text), csv_summary::parse(text), json_summary::parse(text), trace::parse(text), ddr::parse(text)));
        }
        "qnn" => {
            use readers::qualcomm::parse::*;
            drop((csv::parse(text), text::parse(text), qhas::parse(text)));
        }
        "trtexec" => {
            use readers::nvidia::parse::*;
            drop((profile::parse(text), times::parse(text), layer_info::parse(text), console::parse(text)));
        }
        "stopwatch" => drop(readers::stopwatch::parse(text)),
        "popvision" => popvision::Profile::in_memory(bytes.to_vec()).iter().for_each(|it| {
            drop((it.about(), it.tiles(), it.for_each_variable(|_| true), it.liveness_changes(), it.live_ranges()));
            drop((it.vertices(), it.program_tree(), it.executed_steps()));
        }),
        other => panic!("there is no parser named {other}"),
    }
}

fn recognise(head: &Head) -> usize {
    readers::READERS.iter().flat_map(|reader| reader.formats()).filter(|format| (format.recognise)(head)).count()
}

fn onnx(mut bytes: &[u8]) {
    let Ok(network) = readers::onnx::parse::parse(&mut bytes).and_then(readers::onnx::assemble) else { return };
    let named = network.dimensions().map(|name| (name.to_owned(), 4)).collect();
    let known = network.infer(&model::network::Sizes { named, ..Default::default() });
    _ = (network.macs(&known), network.parameters(&known), network.activation_bytes(&known));
    model::Graph::default().add_network(&network, &known);
}

fn trace(mut bytes: &[u8]) {
    let mut stream = aie_trace::Stream::default();
    drop(stream.read(&mut bytes, &mut |_, _| {}));
    stream.end(&mut |_, _| {});
    stream.damage.notes();
}

fn use_tables(export: &vtune::Export) {
    for table in &export.tables {
        table.rows.iter().for_each(|row| _ = (table.unit(), table.time_ns(row), table.calls(row), &row.cells[table.columns.len() - 1]));
    }
}
