//! What benchmark_app prints, saved or pasted into any text. One file may hold several runs.

use std::sync::LazyLock;

use regex::Regex;

use super::report::Report;
use super::{Counter, Counters, clock_time, status};
use crate::note::Note;
use crate::parse::time::{MICROSECOND, MILLISECOND, SECOND, nanoseconds};
use crate::parse::{self, Damage, Head};

const FIRST_STEP: &str = "[Step 1/11]";
const COMPILE_STEP: u8 = 7;
const TABLE_TITLE: &str = "Performance counts ";

/// How a line starts, and the key that the report has for its number.
const RESULTS: [(&str, &str); 16] = [
    ("Read model took", "read model time (ms)"),
    ("Read network took", "read model time (ms)"),
    ("Reshape model took", "reshape model time (ms)"),
    ("Compile model took", "compile model time (ms)"),
    ("Load network took", "compile model time (ms)"),
    ("Import model took", "import model time (ms)"),
    ("First inference took", "first inference time (ms)"),
    ("Count:", "total number of iterations"),
    ("Duration:", "total execution time (ms)"),
    ("Latency:", "latency (ms)"),
    ("Median:", "latency (ms)"),
    ("Average:", "avg latency"),
    ("AVG:", "avg latency"),
    ("Min:", "min latency"),
    ("Max:", "max latency"),
    ("Throughput:", "throughput"),
];

/// A row is found by its labels, which can run into the cells before them.
static ROW: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let start =
        r"^(?<name>.*?)\s*(?:Status\.)?(?<status>EXECUTED|NOT_RUN|OPTIMIZED_OUT)\s*layerType:\s*(?<type>.*?)\s*";
    let newer = r"execType:\s*(?<exec>.*?)\s*realTime \(ms\):\s*(?<ms>[\d.]+)\s*cpuTime \(ms\):\s*(?<cpu_ms>[\d.]+)";
    let older =
        r"realTime:\s*(?<real>[\d.:]+)\s*cpu:\s*(?<cpu>[\d.:]+)\s*execType:\s*(?<old_exec>.*?)\s*(?:proportion:.*)?$";
    Regex::new(&format!("{start}(?:{newer}|{older})")).ok()
});

#[derive(Debug, Default)]
pub(crate) struct LoggedRun {
    pub(crate) report: Report,
    pub(crate) counters: Counters,
}

pub(crate) fn recognise(head: &Head) -> bool {
    let is_telling =
        |line: &str| is_step(line) || (message(line).starts_with(TABLE_TITLE) && line.contains("infer request"));
    let lines = || parse::lines(&head.text).map(without_stamp);
    lines().any(|line| is_telling(line) || counter(line).is_some())
}

fn is_step(line: &str) -> bool {
    step(line).is_some()
}

fn step(line: &str) -> Option<u8> {
    line.trim_start().strip_prefix("[Step ")?.split_once("/11]")?.0.parse().ok()
}

/// A CI server puts the time before each line.
fn without_stamp(line: &str) -> &str {
    static STAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"^\[?([0-9]{4}-[0-9]{2}-[0-9]{2}[T ])?[0-9]{2}:[0-9]{2}:[0-9]{2}([.,][0-9]+)?Z?\]?( |$)").ok()
    });
    let may_have_one = line.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit());
    STAMP
        .as_ref()
        .filter(|_| may_have_one)
        .and_then(|stamp| stamp.find(line))
        .map_or(line, |stamp| &line[stamp.end()..])
}

pub(crate) fn parse(text: &str) -> Result<Vec<LoggedRun>, Damage> {
    let lines: Vec<&str> = parse::lines(text).map(without_stamp).collect();
    let runs = lines.chunk_by(|_, next| !next.trim_start().starts_with(FIRST_STEP));
    // What stands before the first step is someone's prose, unless the log was cut to its tables.
    let has_steps = lines.iter().any(|line| is_step(line));
    let is_a_run = |lines: &&[&str]| !has_steps || lines.iter().any(|line| is_step(line));
    let has_results = |run: &LoggedRun| !run.report.results.is_empty() || !run.counters.blocks.is_empty();
    let runs: Vec<LoggedRun> = runs.filter(is_a_run).map(parse_run).filter(has_results).collect();
    if runs.is_empty() { Err(Damage::new("ends before benchmark_app measured anything")) } else { Ok(runs) }
}

fn parse_run(lines: &[&str]) -> LoggedRun {
    let LoggedRun { mut report, mut counters } = LoggedRun::default();
    let (mut block, mut error) = (Vec::new(), None);
    for (at, line) in lines.iter().enumerate() {
        let said = message(line);
        let number =
            |rest: &str| rest.split_whitespace().next().filter(|word| word.parse::<f64>().is_ok()).map(str::to_owned);
        if let Some(counter) = counter(line) {
            block.push(counter);
        } else if said.starts_with("Total time:") {
            counters.end_block(std::mem::take(&mut block), None);
        } else if said.starts_with(TABLE_TITLE) {
            counters.end_cut_block(std::mem::take(&mut block));
        } else if line.trim_start().starts_with("[ ERROR ]") {
            let rest = lines[at + 1..].iter().map(|line| line.trim());
            let rest = rest
                .take_while(|line| !line.is_empty() && !line.starts_with(['[', '`']) && !line.starts_with("Traceback"));
            error.get_or_insert_with(|| [said].into_iter().chain(rest).collect::<Vec<_>>().join("\n"));
        } else if let Some(version) = said.strip_prefix("Build .") {
            report.setup.push(("openvino_version".to_owned(), version.trim_start_matches(['.', ' ']).to_owned()));
        } else if let Some(devices) = said.strip_prefix("Execution Devices:") {
            let names = devices.split(['[', ']', '\'', ',', ' ']).filter(|name| !name.is_empty());
            report.setup.insert(0, ("target device".to_owned(), names.collect::<Vec<_>>().join(",")));
        } else if let Some(device) = lines.get(at + 1).filter(|_| said == "Device info:") {
            report.setup.push(("target device".to_owned(), message(device).to_owned()));
        } else if let Some((percentile, rest)) = said.split_once(" percentile:") {
            report.results.extend(number(rest).map(|ms| (format!("latency ({percentile} percentile) (ms)"), ms)));
        } else if let Some((rest, key)) =
            RESULTS.iter().find_map(|(start, key)| Some((said.strip_prefix(start)?, *key)))
        {
            report.results.extend(number(rest).map(|value| (key.to_owned(), value)));
        }
    }
    let is_framed = |line: &&str| message(line).starts_with(TABLE_TITLE) || is_step(line);
    if !block.is_empty() && counters.blocks.is_empty() && !lines.iter().any(is_framed) {
        counters.end_block(block, None);
        counters.notes.push(Note::warning(
            "rows_excerpt",
            "the rows have neither their table's title nor its total, so layers may be missing",
            "for all layers, paste everything from `Performance counts` to `Total time`",
        ));
    } else {
        counters.end_cut_block(block);
    }
    // An error that the run survived is no failure.
    let has_finished = report.latency().frames_per_s.is_some();
    let has_timed = report.results.iter().any(|(key, _)| key.contains("latency") || key.starts_with("total"));
    let had_begun = |step: &u8| *step >= COMPILE_STEP || !report.results.is_empty();
    let last_step = lines.iter().rev().find_map(|line| step(line)).filter(had_begun);
    let stopped = last_step
        .filter(|_| !has_timed && counters.blocks.is_empty())
        .map(|step| format!("it never finished; the log stops at [Step {step}/11]"));
    report.results.extend(error.or(stopped).filter(|_| !has_finished).map(|error| ("error".to_owned(), error)));
    if counters.blocks.iter().flatten().any(|counter| counter.name.ends_with("...")) {
        let remedy = "run benchmark_app with -report_type average_counters, and ingest its report folder";
        counters.notes.push(Note::warning(
            "names_cut",
            "the console cuts long names short, so its layers are told apart by position",
            remedy,
        ));
    }
    LoggedRun { report, counters }
}

/// The line without `[ INFO ]` or the like.
fn message(line: &str) -> &str {
    let line = line.trim();
    line.strip_prefix("[ ").and_then(|rest| rest.split_once(" ]")).map_or(line, |(_, message)| message.trim())
}

fn counter(line: &str) -> Option<Counter> {
    let found = ROW.as_ref().filter(|_| line.contains("layerType:"))?.captures(line.trim())?;
    let time = |in_ms: &str, unlabelled: &str| match (found.name(in_ms), found.name(unlabelled).map(|it| it.as_str())) {
        (Some(ms), _) => nanoseconds(ms.as_str().parse().ok()?, MILLISECOND),
        (_, Some(time)) if time.contains(':') => nanoseconds(clock_time(time)?, SECOND),
        (_, time) => nanoseconds(time?.parse().ok()?, if time?.contains('.') { MILLISECOND } else { MICROSECOND }),
    };
    Some(Counter {
        name: found["name"].to_owned(),
        status: status(&found["status"])?,
        layer_type: found["type"].to_owned(),
        exec_type: found.name("exec").or(found.name("old_exec"))?.as_str().to_owned(),
        real_ns: time("ms", "real")?,
        cpu_ns: time("cpu_ms", "cpu"),
    })
}
