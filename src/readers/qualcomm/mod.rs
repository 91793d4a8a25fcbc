//! Qualcomm's QNN, on the Hexagon NPU. Each model of each session in a file is a timeline.

mod calls;
mod graphs;
pub(crate) mod parse;
pub(crate) mod tables;

use std::collections::{HashMap, HashSet};

use super::{Format, Habits, Input, MOST_RUNS_IN_A_FILE, Outline, Rank, Reader, Source, formats};
use crate::error::Result;
use crate::model::tables::HostTimerRow;
use crate::model::{Measure, Timeline};
use crate::note::Note;
use crate::parse::{Damage, time};
use crate::table::{Row, Table, Tables};
use parse::qhas::{self, Analysis};
use parse::{Call, Event, LEVELS, Log, Step};
use tables::{QnnEventRow, QnnOpRow, QnnUnitRow};

const VIEW_IT: Option<[&str; 2]> = Some([
    "QNN's binary log, whose layout is not public",
    "run qnn-profile-viewer --input FILE --output profile.csv, and ingest that",
]);

formats! {
    CSV "qnn_csv" 1 Measurement, parse::csv::recognise, "", most_values: 40_000_000;
    TEXT "qnn_viewer_text" 1 Measurement, parse::text::recognise, "";
    QHAS "qnn_qhas" 1 Measurement, qhas::recognise, "*_qnn_htp_analysis_summary.json", most_values: 40_000_000;
    LOG "qnn_log" 1 Declined, |_| false, "qnn-profiling-data*.log", is_last_resort: true, advice: VIEW_IT;
    PROVIDER_LOG "qnn_provider_log" 1 Declined, |_| false, "*_qnn.log", is_last_resort: true, advice: VIEW_IT;
}

#[derive(Debug)]
pub(super) struct Qualcomm;

impl Reader for Qualcomm {
    fn rank(&self) -> Rank {
        Rank::Device
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[QnnEventRow::TABLE, QnnOpRow::TABLE, QnnUnitRow::TABLE]
    }

    fn habits(&self) -> Habits {
        Habits {
            tool: Some(super::Tool::new("QNN", "hexagon")),
            generic_names: &["qnn_profile", "qnn-profiling-data*"],
            ..Habits::default()
        }
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let (mut outline, mut analyses) = (Outline::default(), input.parse_all(QHAS, qhas::parse));
        let (mut seen, mut sessions) = (HashSet::new(), 0);
        let logs = input.parse_all(CSV, parse::csv::parse);
        for (source, log) in logs.into_iter().chain(input.parse_all(TEXT, parse::text::parse)) {
            // The viewer writes its text and its CSV from one log.
            let times = Vec::from_iter(log.calls.iter().map(|call| LEVELS.map(|level| call.value(level))));
            if !times.is_empty() && !seen.insert(times) {
                input.pass_over_copy(source);
                continue;
            }
            sessions += log.calls.last().map_or(0, |call| call.session + 1);
            add_log(source, log, &mut analyses, input, &mut outline);
        }
        input.note_apart(sessions, "sessions of QNN");
        for (source, analysis) in analyses {
            add_analysis(source, analysis, input, &mut outline);
        }
        Ok(outline)
    }
}

fn add_log<'a>(
    source: &'a Source,
    log: Log,
    analyses: &mut Vec<(&'a Source, Analysis)>,
    input: &mut Input<'a>,
    outline: &mut Outline<'a>,
) {
    input.note_all(source, notes(&log, source.format == Some(TEXT)));
    let graphs = graphs::series(log.calls);
    if graphs.len() > MOST_RUNS_IN_A_FILE {
        return input.damaged(source, &Damage::over_limit(MOST_RUNS_IN_A_FILE, "graphs"));
    }
    outline.facts.add_properties("header", log.properties);
    for graphs::Series { calls, partitions } in graphs {
        let message = format!("{partitions} graphs run in turn, so an inference is the sum of their calls");
        let remedy = "what runs on the CPU between them is in ONNX Runtime's own profile";
        input.note_all(source, (partitions > 1).then(|| Note::info("partitions_added", message, remedy)));
        let level = if calls[0].layers.is_empty() { "basic" } else { "detailed" };
        outline.facts.add_properties("header", vec![("profiling_level".to_owned(), level.to_owned())]);
        let cycles = HashSet::<_>::from_iter(calls[0].layers.iter().map(|step| (&step.name, step.cycles)));
        let is_its_own = |it: &Analysis| {
            2 * it.ops.iter().filter(|op| cycles.contains(&(&op.qnn_op, op.cycles))).count() > it.ops.len()
        };
        let analysis = analyses.iter().position(|(_, it)| is_its_own(it)).map(|at| analyses.remove(at).1);
        let timeline = calls::timeline(&calls, &analysis.as_ref().map(op_types).unwrap_or_default());
        let timeline = if log.are_averages { calls::as_averages(timeline) } else { timeline };
        let at = outline.add(Timeline { file: source.path.clone(), ..timeline }, input);
        outline.facts.device = Some("Hexagon NPU".to_owned());
        outline.facts.model = outline.facts.model.take().or(calls[0].graph.clone());
        outline.write_later(move |timelines, _, out| {
            write_calls(&timelines[at], &calls, out)?;
            analysis.iter().try_for_each(|it| write_analysis(&timelines[at].name, it, out))
        });
    }
    outline.write_later(move |_, _, out| {
        log.setup.iter().try_for_each(|(phase, us)| out.push(&timer(&source.path, phase, None, 0, *us)))
    });
}

fn notes(log: &Log, is_text: bool) -> Vec<Note> {
    let mut notes = Vec::new();
    if log.calls.is_empty() {
        let remedy = match is_text {
            true => "run the viewer with --output profile.csv, and ingest that",
            false => "run the graph at least once while it is profiled",
        };
        notes.push(Note::warning("no_inferences", "it holds no `QNN (execute) time`", remedy));
    } else if log.calls.iter().all(|call| call.layers.is_empty()) {
        let message = "it has whole calls and no layers, and does not tell one partition's calls from another's";
        notes.push(Note::info("layers_untimed", message, "for layers, set profiling_level to detailed"));
    } else {
        let message = "QNN counts layers in cycles of parallel units, so their µs are only shares of the NPU's time";
        let remedy = "go by the cycles; counting them slows a call, so take latency from profiling_level basic";
        notes.push(Note::info("times_apportioned", message, remedy));
    }
    if !log.open.layers.is_empty() || LEVELS.iter().any(|level| log.open.value(level).is_some()) {
        let message = "it ends inside a call, which is left out";
        notes.push(Note::warning("file_cut_off", message, "copy it again once the program has ended"));
    }
    notes
}

/// With no CSV of its run, it stands for one call.
fn add_analysis<'a>(source: &Source, analysis: Analysis, input: &mut Input<'a>, outline: &mut Outline<'a>) {
    let (whole, event) =
        (&analysis.whole, |name: &str, value| Event { name: name.to_owned(), value, unit: String::new() });
    let cycles = time::total(whole.htp_resources.data.iter().map(|unit| unit.cycles_used));
    let step = |op: &qhas::Op| Step { name: op.qnn_op.clone(), id: None, cycles: op.cycles, sources: Vec::new() };
    let call = Call {
        events: vec![event(LEVELS[0], whole.time_us.round() as i64), event(calls::CYCLES, cycles)],
        layers: analysis.ops.iter().map(step).collect(),
        ..Call::default()
    };
    let timeline = calls::timeline(&[call], &op_types(&analysis));
    let measure = timeline.measure.map(|it| Measure { includes: "the first inference, on the NPU alone", ..it });
    let at = outline.add(Timeline { file: source.path.clone(), measure, ..timeline }, input);
    let message = "QHAS describes only the first inference, which is the warm-up, and its layers' µs are shares of it";
    input.note_all(
        source,
        [Note::info("times_apportioned", message, "ingest it together with the CSV of the same run")],
    );
    outline.facts.device = Some("Hexagon NPU".to_owned());
    outline.write_later(move |timelines, _, out| write_analysis(&timelines[at].name, &analysis, out));
}

fn op_types(analysis: &Analysis) -> HashMap<&str, &str> {
    analysis.ops.iter().filter_map(|op| Some((op.qnn_op.as_str(), op.qnn_op_type.as_deref()?))).collect()
}

fn timer<'a>(file: &'a str, phase: &'a str, subgraph: Option<&'a str>, occurrence: i32, us: i64) -> HostTimerRow<'a> {
    let (source, ns) = ("qnn", Some(us * 1000));
    HostTimerRow {
        file,
        source,
        phase,
        section: None,
        subgraph,
        occurrence,
        start_ns: None,
        duration_ns: ns,
        self_ns: ns,
        args: None,
    }
}

/// What each of `LEVELS` holds beyond the next.
const PHASES: [&str; 5] =
    ["QNN on the host", "round trip to the DSP", "QNN on the DSP", "waiting on the NPU", "the graph on the NPU"];

fn write_calls(timeline: &Timeline, calls: &[Call], out: &mut Tables) -> Result<()> {
    for (inference, call) in (0..).zip(calls) {
        for Event { name, value, unit } in &call.events {
            out.push(&QnnEventRow { timeline: &timeline.name, inference, event: name, value: *value, unit })?;
        }
        let mut inner = 0;
        for (phase, level) in PHASES
            .iter()
            .zip(LEVELS)
            .rev()
            .filter(|_| timeline.reported.is_some() || timeline.is_steady(inference as u32))
        {
            let Some(us) = call.value(level) else { continue };
            // With nothing known inside it, a level is all that can be said.
            let phase = if inner == 0 && level != LEVELS[4] { level } else { phase };
            out.push(&timer(
                &timeline.file,
                phase,
                Some(timeline.name.as_str()).filter(|it| it.contains(':')),
                inference,
                (us - inner).max(0),
            ))?;
            inner = us;
        }
    }
    Ok(())
}

fn write_analysis(timeline: &str, Analysis { whole, ops }: &Analysis, out: &mut Tables) -> Result<()> {
    for unit in &whole.htp_resources.data {
        out.push(&QnnUnitRow {
            timeline,
            unit: unit.kind(),
            tid: unit.tid,
            cycles: unit.cycles_used,
            busy_pct: unit.utilization,
            dram_read_bytes: unit.dram_read,
            dram_write_bytes: unit.dram_write,
        })?;
    }
    ops.iter().try_for_each(|op| {
        out.push(&QnnOpRow {
            timeline,
            layer: &op.qnn_op,
            op_type: op.qnn_op_type.as_deref(),
            cycles: op.cycles,
            cycles_pct: op.percent_active_cycles,
            path_cycles: op.num_dominant_path_cycles_htp_0,
            path_pct: op.percent_dominant_path_cycles_htp_0,
            dram_read_bytes: op.dram_read,
            dram_write_bytes: op.dram_write,
            vtcm_read_bytes: op.vtcm_read,
            vtcm_write_bytes: op.vtcm_write,
        })
    })
}
