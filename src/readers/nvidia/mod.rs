//! NVIDIA's TensorRT, as trtexec measures it. A run of the tool gives the timeline `gpu`, with the layers'
//! averages; and `host`, with each inference and its copies, if it exported its times.

mod layers;
mod pairing;
pub(crate) mod parse;
pub(crate) mod tables;

use super::{Format, Habits, Input, Outline, Rank, Reader, formats};
use crate::error::Result;
use crate::model::{Basis, Execution, Facts, Fed, Inference, Layer, Measure, Reported, Timeline, TimelineKind};
use crate::note::Note;
use crate::parse::time::{self, Latency};
use crate::table::{Row, Table};
use crate::wording::duration;
use pairing::Benchmark;
use parse::console::Logged;
use parse::times::Query;
use tables::TensorrtLayerRow;

formats! {
    PROFILE "trtexec_profile" 1 Measurement, parse::profile::recognise, "*.engine.profile.json";
    TIMES "trtexec_times" 1 Measurement, parse::times::recognise, "*.engine.timing.json", most_values: 40_000_000;
    LAYER_INFO "trtexec_layer_info" 1 Companion, parse::layer_info::recognise, "*.engine.graph.json";
    LOG "trtexec_log" 1 Measurement, parse::console::recognise, "";
}

const FLOW: &str = "trtexec";
const ON_THE_DEVICE: Measure =
    Measure { includes: "the engine, without copies", layer_unit: "µs on the device, each timed by itself" };
const WITH_COPIES: Measure = Measure { includes: "the engine, with any copies", layer_unit: "µs" };

#[derive(Debug)]
pub(super) struct Nvidia;

impl Reader for Nvidia {
    fn rank(&self) -> Rank {
        Rank::Device
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[TensorrtLayerRow::TABLE]
    }

    fn habits(&self) -> Habits {
        Habits {
            tool: Some(super::Tool::new("trtexec", "layers")),
            workload: &["option.batch", "option.shapes", "option.streams", "option.infStreams"],
            ..Habits::default()
        }
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let mut outline = Outline::default();
        pairing::benchmarks(input).into_iter().for_each(|benchmark| add(benchmark, input, &mut outline));
        Ok(outline)
    }
}

fn add<'a>(
    Benchmark { source, mut logged, times, described }: Benchmark,
    input: &mut Input<'a>,
    outline: &mut Outline<'a>,
) {
    let (facts, is_first, profile) =
        (facts_of(&logged), outline.timelines.is_empty(), logged.profile.take().unwrap_or_default());
    let mut latency = logged.compute;
    if let Some((source, queries)) = &times {
        let warmups = warmups(queries, &logged);
        outline
            .add(Timeline { file: source.path.clone(), stated_warmups: Some(warmups), ..of_queries(queries) }, input);
        latency = latency.median_ns.map_or_else(|| compute_time(&queries[warmups..]), |_| latency);
    }
    let layers = layers::describe(&profile, &described, &logged.on_dla);
    let mut means = Vec::from_iter(profile.rows.iter().map(|row| row.mean_ns));
    let waits = layers::waits(&layers, &means);
    let waited = time::total(waits.iter().map(|(copy, _)| means[*copy]));
    waits.iter().for_each(|&(copy, dla)| means[dla] += std::mem::take(&mut means[copy]));
    input.note_all(source, notes(&logged, layers.is_empty(), waited));
    let reported = Reported {
        basis: Basis::Average,
        times: means.into_iter().map(|ns| Some(ns).filter(|ns| *ns > 0)).collect(),
        latency,
        device: facts.device.clone(),
        error: logged.error.clone(),
    };
    let timeline = Timeline {
        kind: TimelineKind::Gpu,
        spans_inference: times.is_none(),
        flow: FLOW,
        file: source.path.clone(),
        measure: Some(ON_THE_DEVICE),
        fed: Fed::new(logged.option("shapes").or(logged.option("optShapes")), logged.option("batch")),
        reported: Some(reported),
        layers,
        ..Timeline::default()
    };
    let at = outline.add(timeline, input);
    if is_first {
        outline.facts = facts;
    } else {
        outline.timelines[at].properties = facts.properties;
    }
    outline.write_later(move |timelines, _, out| {
        let Timeline { name, layers, .. } = &timelines[at];
        profile.rows.iter().enumerate().try_for_each(|(place, row)| {
            let wait = waits.binary_search_by_key(&place, |(copy, _)| *copy).ok();
            out.push(&TensorrtLayerRow {
                timeline: name,
                layer: &layers[place].name,
                iterations: profile.iterations,
                average_ns: row.average_ns,
                median_ns: row.median_ns,
                waits_for: wait.map(|at| layers[waits[at].1].name.as_str()),
            })
        })
    });
}

fn notes(logged: &Logged, has_no_layers: bool, waited_ns: i64) -> Vec<Note> {
    let failed = logged.error.as_ref().map(|error| {
        Note::warning("run_failed", format!("trtexec failed: {error}"), "read its log from the first line with [E]")
    });
    let untimed = (has_no_layers && failed.is_none()).then(|| {
        Note::info(
            "layers_untimed",
            "it has whole inferences and no layers",
            "add --exportProfile=FILE --separateProfileRun",
        )
    });
    let moved = (waited_ns > 0).then(|| {
        let time = duration(waited_ns as f64 / 1e3);
        let message =
            format!("the {time} booked on copying a DLA's result are the wait for it, and count as the DLA's");
        Note::info("dla_time_moved", message, "tensorrt_layers has the rows as they were written")
    });
    [failed, untimed, moved].into_iter().flatten().collect()
}

fn facts_of(logged: &Logged) -> Facts {
    let file = ["onnx", "deploy", "uff", "loadEngine"].into_iter().find_map(|key| logged.option(key));
    let name = file.and_then(|path| path.rsplit(['/', '\\']).next());
    let mut facts = Facts {
        model: name.map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned()),
        device: logged.setup.iter().find(|(key, _)| key == "selected device").map(|(_, name)| name.clone()),
        ..Facts::default()
    };
    let options = logged.options.iter().map(|(key, value)| (format!("option.{key}"), value.clone()));
    facts.add_properties("header", options.chain(logged.setup.clone()).collect());
    facts
}

/// Before 8.5 the times include the warm-up, which lasts 200 ms unless the command says otherwise.
fn warmups(queries: &[Query], logged: &Logged) -> usize {
    let ms = logged.option("warmUp").and_then(|ms| ms.parse().ok()).unwrap_or(200.0);
    let is_early = |query: &&Query| ((query.compute_start - query.parts[0]) as f64) < ms * time::MILLISECOND;
    let early = queries.iter().take_while(is_early).count();
    if early < queries.len() { early } else { usize::from(early > 1) }
}

fn of_queries(queries: &[Query]) -> Timeline {
    let mut timeline =
        Timeline { spans_inference: true, flow: FLOW, measure: Some(WITH_COPIES), ..Timeline::default() };
    let names = [("H2D copy", "MemcpyFromHost"), ("GPU compute", "engine"), ("D2H copy", "MemcpyToHost")];
    // With --noDataTransfers there are no copies, which is not the same as fast ones.
    let parts = Vec::from_iter((0..3).filter(|&part| part == 1 || queries.iter().any(|it| it.parts[part] > 0)));
    for (inference, query) in (0..).zip(queries) {
        let start = query.compute_start - query.parts[0];
        let mut end = start;
        for (layer, &part) in (0..).zip(&parts) {
            timeline.executions.push(Execution {
                inference,
                layer,
                parent: None,
                thread: 0,
                start: end,
                end: end + query.parts[part],
            });
            end += query.parts[part];
        }
        timeline.inferences.push(Inference { start, end, is_complete: true });
    }
    let layer = |&part: &usize| Layer {
        name: names[part].0.to_owned(),
        is_named: true,
        op_type: Some(names[part].1.to_owned()),
        device: Some("GPU".to_owned()),
        ..Layer::default()
    };
    Timeline { layers: parts.iter().map(layer).collect(), ..timeline }
}

fn compute_time(queries: &[Query]) -> Latency {
    let mut times = Vec::from_iter(queries.iter().map(|query| query.parts[1]));
    times.sort_unstable();
    let count = times.len();
    Latency {
        inferences: Some(count as i64),
        median_ns: Some(times[(count - 1) / 2].midpoint(times[count / 2])),
        mean_ns: Some(time::total(times.iter().copied()) / count as i64),
        min_ns: times.first().copied(),
        max_ns: times.last().copied(),
        ..Latency::default()
    }
}
