//! OpenVINO's benchmark_app. `pairing` decides which files tell of one run of the app, and each such
//! run becomes a timeline of averages.

mod devices;
mod fusions;
mod pairing;

use std::collections::HashMap;

use indexmap::IndexMap;

use super::builder::RunBuilder;
use super::timeline::{Averages, Basis, Layer};
use crate::error::Result;
use crate::formats::openvino::report::Report;
use crate::formats::openvino::{Counter, Counters};
use crate::formats::{Properties, time};
use crate::note::Note;
use crate::schema::{HostTimerRow, OpenvinoCounterRow};
use crate::wording::some_of;
use pairing::Benchmark;

pub(super) use pairing::{COUNTERS, FORMATS};

pub(super) fn read(run: &mut RunBuilder) -> Result<()> {
    pairing::benchmarks(run).into_iter().enumerate().try_for_each(|(at, benchmark)| write(run, benchmark, at == 0))
}

fn write(run: &mut RunBuilder, Benchmark { source, counters, report, graph }: Benchmark, is_first: bool) -> Result<()> {
    let (counters, report) = (counters.unwrap_or_default(), report.unwrap_or_default());
    let device = devices::named(&report).or_else(|| devices::by_kernels(&counters));
    let by_layer = by_layer(&counters);
    if let Some(mixed) = by_layer.iter().map(|rows| devices::of_layer(rows, device)).find(|all| all.len() > 1) {
        let message = format!("its requests ran on different devices ({}), and the means mix them", some_of(mixed));
        let remedy = "measure each device by itself; openvino_counters has each request's times";
        run.note_all(source, [Note::warning("devices_mixed", message, remedy)]);
    }
    if !by_layer.is_empty() && !counters.is_fragment && counters.blocks.iter().flatten().all(|row| row.real_ns == 0) {
        let remedy =
            "check that the counters were on (-pc, or the property PERF_COUNT), and that the device gives them";
        run.note_all(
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
    let averages = Averages {
        kind: "host",
        flow: "openvino",
        file: &source.path,
        basis: Basis::Average,
        layers: by_layer.iter().map(describe).collect(),
        latency: report.latency(),
        device: device.or(report.device()),
        error: report.error(),
    };
    let timeline = averages.write(run)?;

    for (layer, rows) in timeline.layers.iter().zip(&by_layer) {
        for &(request, row) in rows {
            run.out.push(&OpenvinoCounterRow {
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
    fusions::write(run, &timeline, graph.as_ref())?;
    if is_first {
        run.model = run.model.take().or(report.model().map(str::to_owned));
        run.device = run.device.take().or(device.map(str::to_owned));
    }
    write_report(run, &report, &source.path, (!is_first).then_some(&timeline.name))
}

/// Each layer's rows, with their requests. Names can repeat, above all where the console cut them.
fn by_layer(counters: &Counters) -> Vec<Vec<(usize, &Counter)>> {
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

/// The properties of a further timeline start with its name.
fn write_report(run: &mut RunBuilder, report: &Report, file: &str, further: Option<&String>) -> Result<()> {
    let prefix = further.map(|timeline| format!("{timeline}.")).unwrap_or_default();
    let named = |pairs: &Properties, kind: &str| {
        pairs.iter().map(|(key, value)| (format!("{prefix}{kind}{key}"), value.clone())).collect()
    };
    run.add_properties("header", named(&report.options, "option."));
    run.add_properties("header", named(&report.setup, ""));
    run.add_properties("result", named(&report.results, ""));
    report.setup_times().iter().try_for_each(|(phase, ns)| {
        run.out.push(&HostTimerRow {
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
