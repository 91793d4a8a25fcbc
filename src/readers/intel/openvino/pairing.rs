//! Which files tell of the same run of benchmark_app.
//!
//! No file names another, and the app never clears its folder. So files go together only if they
//! share a folder, are each the one of their kind, and do not contradict each other. Any other gets
//! a timeline of its own.

use indexmap::IndexMap;

use super::devices;
use crate::note::Note;
use crate::readers::intel::parse::openvino::console::{self, LoggedRun};
use crate::readers::intel::parse::openvino::graph::{self, Graph};
use crate::readers::intel::parse::openvino::report::{self, Report};
use crate::readers::intel::parse::openvino::{Counters, counters_csv, counters_json, provider_csv};
use crate::readers::intel::{
    BENCHMARK_CSV, BENCHMARK_JSON, BENCHMARK_LOG, COUNTERS_CSV, COUNTERS_JSON, EXECUTION_GRAPH, PROVIDER_CSV,
};
use crate::readers::{Format, Input, Source};

pub(crate) const COUNTERS: [Format; 2] = [COUNTERS_CSV, COUNTERS_JSON];
pub(crate) const FORMATS: [Format; 6] =
    [COUNTERS[0], COUNTERS[1], BENCHMARK_CSV, BENCHMARK_JSON, BENCHMARK_LOG, EXECUTION_GRAPH];

/// One run of the app.
pub(super) struct Benchmark<'a> {
    /// The file that gave the layers, or else the report.
    pub(super) source: &'a Source,
    pub(super) counters: Option<Counters>,
    pub(super) report: Option<Report>,
    pub(super) graph: Option<Graph>,
}

/// The provider's files of one subgraph have the same layers. Each counts as a request.
pub(super) fn of_the_provider<'a>(input: &mut Input<'a>) -> Vec<Benchmark<'a>> {
    let mut subgraphs = IndexMap::new();
    for (source, block) in input.parse_all(PROVIDER_CSV, provider_csv::parse) {
        let layers = std::collections::BTreeSet::from_iter(block.iter().map(|row| row.name.clone()));
        subgraphs
            .entry((source.folder_on_disk(), layers))
            .or_insert((source, Counters::default()))
            .1
            .blocks
            .push(block);
    }
    let alone = |(source, counters)| Benchmark { source, counters: Some(counters), report: None, graph: None };
    subgraphs.into_values().map(alone).collect()
}

#[derive(Default)]
struct Folder<'a> {
    counters: Vec<(&'a Source, Counters)>,
    reports: Vec<(&'a Source, Report)>,
    logged: Vec<(&'a Source, LoggedRun)>,
    graphs: Vec<(&'a Source, Graph)>,
}

pub(super) fn benchmarks<'a>(input: &mut Input<'a>) -> Vec<Benchmark<'a>> {
    let mut folders = IndexMap::<_, Folder>::new();
    let counters = input.parse_all(COUNTERS_CSV, counters_csv::parse);
    for file in counters.into_iter().chain(input.parse_all(COUNTERS_JSON, counters_json::parse)) {
        folders.entry(file.0.folder_on_disk()).or_default().counters.push(file);
    }
    let reports = input.parse_all(BENCHMARK_CSV, report::parse_csv);
    for file in reports.into_iter().chain(input.parse_all(BENCHMARK_JSON, report::parse_json)) {
        folders.entry(file.0.folder_on_disk()).or_default().reports.push(file);
    }
    for (source, runs) in input.parse_all(BENCHMARK_LOG, console::parse) {
        folders
            .entry(source.folder_on_disk())
            .or_default()
            .logged
            .extend(runs.into_iter().map(|logged| (source, logged)));
    }
    for file in input.parse_all(EXECUTION_GRAPH, graph::parse) {
        folders.entry(file.0.folder_on_disk()).or_default().graphs.push(file);
    }

    let mut benchmarks: Vec<Benchmark> = folders.into_values().flat_map(|folder| folder.pair(input)).collect();
    for Benchmark { source, counters, report, .. } in &mut benchmarks {
        input.note_all(source, counters.iter_mut().flat_map(|counters| counters.notes.drain(..)));
        if let Some(error) = report.as_ref().and_then(Report::error) {
            let message = format!("benchmark_app failed: {}", error.lines().last().unwrap_or_default());
            input.note_all(
                source,
                [Note::warning("run_failed", message, "`vaisql report findings` has the whole error")],
            );
        }
    }
    if benchmarks.len() > 1 {
        let message =
            format!("the files tell of {} runs of benchmark_app, so each is a timeline of its own", benchmarks.len());
        input.notes.push(Note::info(
            "runs_joined",
            message,
            "to compare them, give each a file or a folder, and ingest those",
        ));
    }
    benchmarks
}

impl<'a> Folder<'a> {
    fn pair(mut self, input: &mut Input<'a>) -> Vec<Benchmark<'a>> {
        if self.counters.iter().any(|(_, counters)| !counters.is_sorted) {
            self.counters
                .extract_if(.., |(_, counters)| counters.is_sorted)
                .for_each(|(source, _)| input.pass_over_copy(source));
        }
        let alone = |(source, report)| Benchmark { source, counters: None, report: Some(report), graph: None };
        let mut benchmarks: Vec<Benchmark> = self.reports.into_iter().map(alone).collect();
        self.logged.into_iter().for_each(|(source, logged)| add_logged(&mut benchmarks, source, logged));

        let is_one_of_each = self.counters.len() == 1 && benchmarks.len() == 1;
        for (at, (source, counters)) in self.counters.into_iter().enumerate() {
            let sibling = benchmarks.first_mut().filter(|_| is_one_of_each);
            match sibling.map(|sibling| (contradiction(sibling, &counters), sibling)) {
                Some((None, sibling)) if counters.is_fragment && sibling.counters.is_some() => {
                    input.pass_over_copy(source)
                }
                Some((None, sibling)) => (sibling.source, sibling.counters) = (source, Some(counters)),
                other => {
                    if let Some((Some(why), sibling)) = other {
                        let message = format!("{} is from another run: {why}", sibling.source.path);
                        input.note_all(
                            source,
                            [Note::warning("siblings_differ", message, "give each run its own -report_folder")],
                        );
                    }
                    benchmarks.insert(at, Benchmark { source, counters: Some(counters), report: None, graph: None });
                }
            }
        }
        self.graphs.into_iter().for_each(|(source, graph)| add_graph(&mut benchmarks, source, graph));
        benchmarks
    }
}

/// A log adds the version and the device in use to a report with its throughput, or with its failure.
fn add_logged<'a>(benchmarks: &mut Vec<Benchmark<'a>>, source: &'a Source, LoggedRun { report, counters }: LoggedRun) {
    let counters = Some(counters).filter(|counters| !counters.blocks.is_empty());
    let is_the_same = |own: &Report| match (own.latency().frames_per_s, report.latency().frames_per_s) {
        (Some(own), Some(logged)) => (own - logged).abs() < 0.011,
        (own_rate, logged) => own_rate == logged && own.error().is_some() == report.error().is_some(),
    };
    let sibling = benchmarks
        .iter_mut()
        .find(|it| it.source.format != source.format && it.report.as_ref().is_some_and(is_the_same));
    match sibling {
        Some(Benchmark { source: own_source, counters: own_counters, report: Some(own), .. }) => {
            own.setup.splice(..0, report.setup);
            if counters.is_some() {
                (*own_source, *own_counters) = (source, counters);
            }
        }
        _ => benchmarks.push(Benchmark { source, counters, report: Some(report), graph: None }),
    }
}

fn contradiction(sibling: &Benchmark, counters: &Counters) -> Option<String> {
    let report = sibling.report.as_ref()?;
    if report.wrote_no_counters() {
        return Some("that one wrote no counters".to_owned());
    }
    let (named, seen) = devices::named(report).map(devices::kind).zip(devices::by_kernels(counters))?;
    (named != seen && ["CPU", "GPU", "NPU", "MYRIAD"].contains(&named))
        .then(|| format!("that one ran on {named}, and this one on {seen}"))
}

/// A graph goes to the run whose layers it has. Its own times serve where there are no counters, or
/// only the console's, whose names are cut.
fn add_graph<'a>(benchmarks: &mut Vec<Benchmark<'a>>, source: &'a Source, mut graph: Graph) {
    let is_alone = benchmarks.len() == 1;
    let has_names = |it: &Benchmark| {
        it.counters.as_ref().is_some_and(|own| !own.is_fragment) && it.source.format != Some(BENCHMARK_LOG)
    };
    let fits = |it: &&mut Benchmark| {
        let mut executed =
            it.counters.iter().flat_map(|own| own.blocks.iter().flatten()).filter(|row| row.is_executed());
        let is_sound = it.graph.is_none() && it.report.as_ref().is_none_or(|report| report.error().is_none());
        is_sound && if has_names(it) { executed.all(|row| graph.layers.contains_key(&row.name)) } else { is_alone }
    };
    let found = benchmarks.iter_mut().find(fits);
    let counters = Some(std::mem::take(&mut graph.counters));
    match found {
        Some(own) if has_names(own) => own.graph = Some(graph),
        Some(own) => (own.source, own.counters, own.graph) = (source, counters, Some(graph)),
        None => benchmarks.push(Benchmark { source, counters, report: None, graph: Some(graph) }),
    }
}
