//! vaitrace, the profiler of Vitis AI's DPU. A summary gives a timeline of averages, and a trace one of calls.

mod calls;
pub(crate) mod parse;
mod subgraphs;
pub(crate) mod tables;

use super::{Format, Habits, Input, MOST_RUNS_IN_A_FILE, Outline, Rank, Reader, Source, formats};
use crate::error::Result;
use crate::model::{Basis, Measure, Reported, Timeline, TimelineKind};
use crate::note::{COPY_AGAIN, Note};
use crate::parse::Damage;
use crate::parse::time::{self, Latency};
use crate::table::{Row, Table, Tables};
use crate::wording::count;
use parse::trace::Trace;
use parse::{Place, Summary, Timed, csv_summary, ddr, json_summary, text_summary, trace};
use tables::{DpuDdrRow, DpuTimeRow};

formats! {
    TEXT "vaitrace_text" 1 Measurement, text_summary::recognise, "";
    SUMMARY "vaitrace_summary_csv" 1 Measurement, csv_summary::recognise, "";
    JSON "vaitrace_json" 1 Measurement, json_summary::recognise, "";
    TRACE "vaitrace_trace_csv" 1 Measurement, trace::recognise, "vart_trace.csv", most_values: 40_000_000;
    DDR "vaitrace_ddr_csv" 1 Measurement, ddr::recognise, "vitis_ai_profile.csv", gives_times: false;
    PICKLE "vaitrace_xat" 1 Declined, |_| false, "*.xat", advice: Some([
        "a Python pickle from vaitrace, which could run any code when it is read",
        "run vaitrace again with --va or --txt_summary, and ingest what that writes",
    ]);
}

const INCLUDES: &str = "one call of each subgraph";

#[derive(Debug)]
pub(super) struct Vaitrace;

impl Reader for Vaitrace {
    fn rank(&self) -> Rank {
        Rank::Device
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[DpuTimeRow::TABLE, DpuDdrRow::TABLE]
    }

    fn habits(&self) -> Habits {
        Habits {
            tool: Some(super::Tool::new("vaitrace", "dpu")),
            generic_names: &["vart_trace", "profile_summary", "vitis_ai_profile", "vaitrace"],
            ..Habits::default()
        }
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let (mut outline, mut summaries) = (Outline::default(), input.parse_all(SUMMARY, csv_summary::parse));
        let traces = input.parse_all(TRACE, trace::parse);
        let traced = traces.iter().filter(|(_, trace)| !trace.calls.is_empty()).count();
        for (source, trace) in traces {
            let is_beside = |(other, _): &(&Source, _)| other.folder_on_disk() == source.folder_on_disk();
            let summary = summaries.iter().position(is_beside).filter(|_| !trace.calls.is_empty());
            add_trace(source, &trace, summary.map(|at| summaries.remove(at).1), input, &mut outline);
        }
        summaries.extend(input.parse_all(JSON, json_summary::parse));
        for (source, all) in input.parse_all(TEXT, text_summary::parse) {
            match all.len() > MOST_RUNS_IN_A_FILE {
                true => input.damaged(source, &Damage::over_limit(MOST_RUNS_IN_A_FILE, "summaries")),
                false => summaries.extend(all.into_iter().map(|summary| (source, summary))),
            }
        }
        input.note_apart(traced + summaries.len(), "runs of vaitrace");
        summaries.into_iter().for_each(|(source, summary)| add_summary(source, summary, input, &mut outline));
        for (_, samples) in input.parse_all(DDR, ddr::parse) {
            input.has_measurements |= !samples.is_empty();
            outline.write_later(move |_, _, out| {
                samples.iter().try_for_each(|&ddr::Sample { time_ns, ref port, read_mb_per_s, write_mb_per_s }| {
                    out.push(&DpuDdrRow { time_ns, port, read_mb_per_s, write_mb_per_s })
                })
            });
        }
        Ok(outline)
    }
}

fn on_the_dpu() -> Timeline {
    Timeline { kind: TimelineKind::Npu, flow: "vaitrace", ..Timeline::default() }
}

fn no_calls() -> Note {
    let remedy = "run vaitrace as root, on a program that calls the DPU within its first minute";
    Note::warning("no_inferences", "it holds no call to a DPU", remedy)
}

fn add_trace<'a>(
    source: &Source,
    trace: &Trace,
    summary: Option<Summary>,
    input: &mut Input<'a>,
    outline: &mut Outline<'a>,
) {
    let (summary, mut notes) = (summary.unwrap_or_default(), Vec::from_iter(trace.calls.is_empty().then(no_calls)));
    let timelines = calls::timelines(&trace.calls, &subgraphs::layers(&subgraphs::of(&summary), &summary, &mut notes));
    if timelines.len() > MOST_RUNS_IN_A_FILE {
        return input.damaged(source, &Damage::over_limit(MOST_RUNS_IN_A_FILE, "kinds of thread"));
    }
    notes.extend((trace.unpaired > 0).then(|| {
        let message = format!("the start or the end is missing of {}, left out", count(trace.unpaired, "call"));
        Note::info("inferences_cut", message, "tracing stops after a minute, which is the usual cause")
    }));
    input.note_all(source, notes);
    let added = Vec::from_iter(
        timelines.into_iter().map(|it| outline.add(Timeline { file: source.path.clone(), ..it }, input)),
    );
    keep(summary, added.first().copied(), outline);
}

fn add_summary<'a>(source: &Source, summary: Summary, input: &mut Input<'a>, outline: &mut Outline<'a>) {
    let (subgraphs, mut notes) = (subgraphs::of(&summary), Vec::new());
    let layers = subgraphs::layers(&subgraphs, &summary, &mut notes);
    notes.extend(layers.is_empty().then(no_calls));
    let message = "its last table has no closing rule, so rows may be missing";
    notes.extend(summary.is_cut.then(|| Note::error("file_cut_off", message, COPY_AGAIN)));
    notes.extend((layers.len() > 1).then(|| {
        let message = "each subgraph counts once, since a summary does not say how often it runs in an inference";
        let remedy = "--va records each call; with --fine_grained, the sum is more than the model's latency";
        Note::info("calls_uncounted", message, remedy)
    }));
    input.note_all(source, notes);
    input.has_measurements |= !summary.rows.is_empty();
    let mean_ns = Some(time::total(subgraphs.iter().map(|it| it.mean(|row| row.software_ns))));
    let reported = Reported {
        basis: Basis::Average,
        times: subgraphs.iter().map(|it| Some(it.mean(Timed::best_ns))).collect(),
        latency: Latency { mean_ns, ..Latency::default() },
        device: family(&summary),
        error: None,
    };
    let has_a_counter = summary.rows.iter().any(|row| row.hardware_ns.is_some());
    let layer_unit = if has_a_counter { "µs by the DPU's own counter" } else { "µs of the runtime's call" };
    let (file, measure) = (source.path.clone(), Some(Measure { includes: INCLUDES, layer_unit }));
    let timeline = Some(Timeline { file, measure, layers, reported: Some(reported), ..on_the_dpu() });
    let at = timeline.filter(|it| !it.layers.is_empty()).map(|it| outline.add(it, input));
    keep(summary, at, outline);
}

/// `DPUCZDX8G` of `DPUCZDX8G_1`.
fn family(summary: &Summary) -> Option<String> {
    Some(summary.rows.iter().find_map(|row| row.core.as_deref())?.split('_').next()?.to_owned())
}

fn keep(mut summary: Summary, timeline: Option<usize>, outline: &mut Outline) {
    outline.facts.device = outline.facts.device.take().or(family(&summary));
    outline.facts.add_properties("header", std::mem::take(&mut summary.properties));
    let peak = subgraphs::peak_gmacs(&summary).map(|gmacs| ("peak_gmacs".to_owned(), format!("{gmacs:.1}")));
    outline.facts.add_properties("result", Vec::from_iter(peak));
    outline.write_later(move |timelines, _, out| {
        write_rows(&summary, timeline.map(|at| timelines[at].name.as_str()), out)
    });
}

fn write_rows(summary: &Summary, timeline: Option<&str>, out: &mut Tables) -> Result<()> {
    summary.rows.iter().try_for_each(|row| {
        out.push(&DpuTimeRow {
            timeline,
            name: &row.name,
            is_function: row.place == Place::Function,
            core: row.core.as_deref(),
            batch: row.batch,
            calls: row.calls,
            software_ns: row.software_ns,
            hardware_ns: row.hardware_ns,
            macs: row.macs,
            bytes: subgraphs::bytes(row),
            efficiency_pct: row.efficiency_pct,
        })
    })
}
