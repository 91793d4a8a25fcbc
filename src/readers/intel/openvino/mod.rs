//! OpenVINO's benchmark_app. `pairing` decides which files tell of one run of the app, and each such
//! run becomes a timeline of averages.

mod devices;
mod fusions;
mod pairing;

use std::collections::HashMap;

use indexmap::IndexMap;

use super::parse::openvino::report::Report;
use super::parse::openvino::{Counter, Counters};
use super::tables::OpenvinoCounterRow;
use crate::error::Result;
use crate::model::tables::{HostTimerRow, LayerEdgeRow};
use crate::model::{Basis, Facts, Fed, Layer, Measure, Reported, Timeline, TimelineKind};
use crate::note::Note;
use crate::parse::time;
use crate::readers::{Input, Outline};
use crate::table::Tables;
use crate::wording::some_of;
use pairing::Benchmark;

pub(super) use pairing::{COUNTERS, FORMATS};

pub(super) fn read<'a>(input: &mut Input<'a>, outline: &mut Outline<'a>) {
    pairing::benchmarks(input).into_iter().for_each(|benchmark| add(input, outline, benchmark));
    for subgraph in pairing::of_the_provider(input) {
        add(input, outline, subgraph);
        // It is a device's part of what ONNX Runtime's own profile has whole.
        if let Some(timeline) = outline.timelines.last_mut() {
            timeline.spans_inference = false;
            timeline.measure =
                Some(Measure { includes: "the layers of one subgraph", layer_unit: "µs on the device" });
            timeline.kind = match timeline.reported.as_ref().and_then(|it| it.device.as_deref()) {
                Some("NPU") => TimelineKind::Npu,
                Some("GPU") => TimelineKind::Gpu,
                _ => TimelineKind::Cpu,
            };
        }
    }
}

fn add<'a>(
    input: &mut Input<'a>,
    outline: &mut Outline<'a>,
    Benchmark { source, counters, report, graph }: Benchmark<'a>,
) {
    let (counters, report) = (counters.unwrap_or_default(), report.unwrap_or_default());
    let device = devices::named(&report).or_else(|| devices::by_kernels(&counters));
    let by_layer = rows_by_layer(&counters);
    if let Some(mixed) = by_layer.iter().map(|rows| devices::of_layer(rows, device)).find(|all| all.len() > 1) {
        let message = format!("its requests ran on different devices ({}), and the means mix them", some_of(mixed));
        let remedy = "measure each device by itself; openvino_counters has each request's times";
        input.note_all(source, [Note::warning("devices_mixed", message, remedy)]);
    }
    if !by_layer.is_empty() && !counters.is_fragment && counters.blocks.iter().flatten().all(|row| row.real_ns == 0) {
        let remedy =
            "check that the counters were on (-pc, or the property PERF_COUNT), and that the device gives them";
        input.note_all(
            source,
            [Note::warning("layers_untimed", "by its counters no layer ran: every time is 0", remedy)],
        );
    }
    let describe = |rows: &Vec<(usize, &Counter)>| {
        let ran_on = devices::of_layer(rows, device);
        let first = rows.iter().find(|(_, row)| row.is_executed()).unwrap_or(&rows[0]).1;
        let mut layer = Layer {
            name: first.name.clone(),
            is_named: true,
            op_type: Some(first.layer_type.clone()).filter(|name| !name.is_empty()),
            device: ran_on.first().filter(|_| ran_on.len() == 1).map(|&name| name.to_owned()),
            kernel: Some(first.exec_type.clone())
                .filter(|name| !["", "undef", "<none>", "NONE"].contains(&name.as_str())),
            ..Layer::default()
        };
        layer.work.shapes = graph.as_ref().and_then(|graph| Some(graph.layers.get(&first.name)?.shapes.clone()));
        // A request in which the layer did not run counts as zero.
        let mean =
            (time::total(rows.iter().map(|(_, row)| row.real_ns)) as f64 / counters.blocks.len() as f64).round() as i64;
        (layer, ((first.is_executed() || mean > 0) && !counters.is_fragment).then_some(mean))
    };
    let (layers, times) = by_layer.iter().map(describe).unzip();
    let reported = Reported {
        basis: Basis::Average,
        times,
        latency: report.latency(),
        device: device.or(report.device()).map(str::to_owned),
        error: report.error().map(str::to_owned),
    };
    let timeline = Timeline {
        kind: TimelineKind::Host,
        spans_inference: true,
        flow: "openvino",
        file: source.path.clone(),
        layers,
        reported: Some(reported),
        fed: Fed::new(report.option(&["data_shape", "shape"]), report.option(&["b", "batch_size"])),
        ..Timeline::default()
    };
    let at = outline.add(timeline, input);
    fusions::link(&mut outline.timelines[at].layers, graph.as_ref());
    let facts = facts_of(&report, device);
    if at == 0 {
        outline.facts = facts;
    } else {
        outline.timelines[at].properties = facts.properties;
    }

    outline.write_later(move |timelines, _, out| {
        write_counters(&timelines[at], &counters, out)?;
        for [from_layer, to_layer, tensor] in graph.iter().flat_map(|graph| &graph.edges) {
            out.push(&LayerEdgeRow { from_layer, to_layer, tensor })?;
        }
        write_setup(&report, &source.path, (at > 0).then_some(&timelines[at].name), out)
    });
}

fn write_counters(timeline: &Timeline, counters: &Counters, out: &mut Tables) -> Result<()> {
    for (layer, rows) in timeline.layers.iter().zip(rows_by_layer(counters)) {
        for (request, row) in rows {
            out.push(&OpenvinoCounterRow {
                timeline: &timeline.name,
                request: request as i32,
                layer: &layer.name,
                status: &row.status,
                layer_type: &row.layer_type,
                exec_type: &row.exec_type,
                real_ns: row.real_ns,
                cpu_ns: row.cpu_ns,
            })?;
        }
    }
    Ok(())
}

/// Each layer's rows, with their requests. Names can repeat, above all where the console cut them.
fn rows_by_layer(counters: &Counters) -> Vec<Vec<(usize, &Counter)>> {
    let mut layers = IndexMap::<_, Vec<_>>::new();
    for (request, block) in counters.blocks.iter().enumerate() {
        let mut seen = HashMap::<&str, usize>::new();
        for row in block {
            let occurrence = *seen.entry(&row.name).and_modify(|count| *count += 1).or_default();
            layers.entry((&row.name, occurrence)).or_default().push((request, row));
        }
    }
    layers.into_values().collect()
}

fn facts_of(report: &Report, device: Option<&str>) -> Facts {
    let mut facts =
        Facts { model: report.model().map(str::to_owned), device: device.map(str::to_owned), ..Facts::default() };
    facts.add_properties(
        "header",
        report.options.iter().map(|(key, value)| (format!("option.{key}"), value.clone())).collect(),
    );
    facts.add_properties("header", report.setup.clone());
    facts.add_properties("result", report.results.clone());
    facts
}

/// `further` is the timeline of any run of the app but the first.
fn write_setup(report: &Report, file: &str, further: Option<&String>, out: &mut Tables) -> Result<()> {
    report.setup_times().iter().try_for_each(|(phase, ns)| {
        out.push(&HostTimerRow {
            file,
            source: "benchmark_app",
            phase,
            section: None,
            subgraph: further.map(String::as_str),
            occurrence: 0,
            start_ns: None,
            duration_ns: Some(*ns),
            self_ns: Some(*ns),
            args: None,
        })
    })
}
