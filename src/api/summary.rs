//! What there is to say about runs that were just made: what was found, the headline latency, and the notes.

use super::Store;
use super::ingest::Ingested;
use super::report::Report;
use crate::engine::{Engine, Kept, Value};
use crate::error::Result;
use crate::ingest::{Change, Outcome};
use crate::model::tables::ModelRow;
use crate::render::{BOLD, Block, Document, Look, Page, printable};
use crate::store::tables::SourceFileRow;
use crate::store::{RunId, Snapshot, StoredRow, table_named};
use crate::table::Row;
use crate::wording::{brief, count, duration, some_of};

impl Store {
    /// The rows are those of the report `summary`. Also returns the most telling report about the last run.
    pub(crate) fn summarise(&self, runs: &[Ingested], only_rows: bool) -> Result<(Report, Option<&'static str>)> {
        self.reading(|held, engines| {
            let (mut document, mut summaries, mut told, mut next) = (Document::default(), Vec::new(), Vec::new(), None);
            for (left, Ingested { outcome, .. }) in (0..runs.len()).rev().zip(runs) {
                engines.together(&[&outcome.run], |engine| {
                    let summary = engine.report(engine.library().report("summary")?, &[&outcome.run])?.keep()?;
                    if !only_rows {
                        document.0.extend(heading(held, outcome)?);
                        document.push(Block::Styled(latencies(&Page::read(summary.rows())?)));
                    } else if outcome.change == Change::Unchanged {
                        heading(held, outcome)?.into_iter().for_each(|block| document.aside(block));
                    }
                    document.aside(new_notes(&engine, outcome, &mut told)?);
                    summaries.push(summary);
                    next = (left == 0 && !only_rows).then(|| next_report(&engine, &outcome.run)).transpose()?;
                    Ok(())
                })?;
            }
            Ok((Report { rows: Kept::joined(&summaries)?, document, is_only_rows: only_rows }, next))
        })
    }
}

/// The passes of one model tend to have the same notes, and each is told once.
fn new_notes(engine: &Engine, outcome: &Outcome, told: &mut Vec<[Value; 3]>) -> Result<Block> {
    let notes = engine.library().report("notes")?;
    let Page { columns, rows, .. } = Page::read(engine.report(notes, &[&outcome.run])?)?;
    let mut page = Page::new(columns, Vec::new());
    for row in rows.into_iter().filter(|_| outcome.change != Change::Unchanged) {
        let [severity, member, code, file, message] =
            ["severity", "member_id", "code", "file", "message"].map(|column| page.get(&row, column).clone());
        let gist = [code, file, message];
        if member.to_text() == outcome.run.as_str() && (severity.to_text() != "info" || !told.contains(&gist)) {
            told.push(gist);
            page.rows.push(row);
        }
    }
    Ok(Block::Table(page, Look::of(notes)))
}

fn heading(store: &Snapshot, Outcome { run, change }: &Outcome) -> Result<Vec<Block>> {
    let (name, is_merged) = (format!("{BOLD}{run}{BOLD:#}"), store.run(run)?.is_merged);
    let line = match change {
        Change::Unchanged => {
            format!("Already {} as {name}; nothing changed\n", if is_merged { "merged" } else { "ingested" })
        }
        Change::Updated => format!("Updated {name}\n"),
        _ if is_merged => format!("Merged {} into {name}\n", some_of(store.members(run)?)),
        Change::Added => format!("Ingested {name}\n"),
        Change::Replaced => format!("Replaced {name}\n"),
    };
    if is_merged || *change == Change::Unchanged {
        return Ok(vec![Block::Styled(line)]);
    }
    let describe =
        |file: &StoredRow| file.text("status").filter(|status| status != "taken").or_else(|| file.text("format"));
    let files = tally(store.read(SourceFileRow::TABLE, run, describe)?.into_iter().flatten().collect());
    let models = store.read(ModelRow::TABLE, run, |model| {
        let amount = |column, noun| model.integer(column).map(|it| format!(", {} {noun}", brief(it)));
        let amounts = [amount("parameters", "parameters"), amount("macs", "MACs")].into_iter().flatten();
        let nodes = count(model.integer("nodes").unwrap_or(0) as usize, "node");
        Block::Labelled(
            "  model: ",
            format!("{}, {nodes}{}", model.text("file").unwrap_or_default(), String::from_iter(amounts)),
        )
    })?;
    Ok([Block::Styled(line), Block::Labelled("  files: ", files)].into_iter().chain(models).collect())
}

/// The formats that were read, and how many files were not.
fn tally(mut kinds: Vec<String>) -> String {
    let is_unread = |kind: &str| ["damaged", "declined", "skipped", "unrecognised"].contains(&kind);
    kinds.sort_by_key(|kind| (is_unread(kind), kind.clone()));
    let tally = |same: &[String]| {
        if same.len() > 1 || is_unread(&same[0]) { format!("{} ({})", same[0], same.len()) } else { same[0].clone() }
    };
    kinds.chunk_by(|a, b| a == b).map(tally).collect::<Vec<_>>().join(", ")
}

fn latencies(summary: &Page) -> String {
    let line = |row: &Vec<Value>| {
        let number = |column| summary.get(row, column).as_f64();
        let amount = |column, noun| count(number(column).unwrap_or(0.0) as usize, noun);
        let latency = number("median_us")
            .map_or("none complete".to_owned(), |us| format!("median {BOLD}{}{BOLD:#}", duration(us)));
        let incomplete = number("incomplete_inferences")
            .filter(|n| *n > 0.0)
            .map(|n| format!(" ({n} incomplete)"))
            .unwrap_or_default();
        let [timeline, basis, device] =
            ["timeline", "basis", "device"].map(|column| summary.get(row, column).to_text());
        let layers = amount("timed_layers", if basis == "total" { "timed name" } else { "layer" });
        let time = |column, words| number(column).map(|us| format!(", {words} {BOLD}{}{BOLD:#}", duration(us)));
        let rest = match basis.as_str() {
            "total" => time("layer_sum_us", "in all").unwrap_or_default(),
            "average" => {
                let latency = time("median_us", "reported median").or_else(|| time("mean_us", "reported mean"));
                let device = if device.is_empty() { device } else { format!(" on {}", printable(&device)) };
                device
                    + &time("layer_sum_us", "whose averages add up to").unwrap_or_default()
                    + latency.as_deref().unwrap_or(", no reported latency")
            }
            _ => {
                let mix = number("input_shapes").map(|_| format!(" over {}", amount("input_shapes", "input shape")));
                format!(
                    ", {}{incomplete}, {latency}{}",
                    amount("total_inferences", "inference"),
                    mix.unwrap_or_default()
                )
            }
        };
        let session = printable(&summary.get(row, "session").to_text()).into_owned();
        let session = if session.is_empty() { session } else { format!(" ({session})") };
        format!("  {timeline}{session}: {layers}{rest}\n")
    };
    summary.rows.iter().map(line).collect()
}

/// The most telling report that has something to show.
fn next_report(engine: &Engine, run: &RunId) -> Result<&'static str> {
    let members = engine.store().members(run)?;
    let choices = [
        ("counter_totals WHERE layer IS NOT NULL", "boundness"),
        ("vtune_tables WHERE timeline = 'gpu'", "gpu"),
        ("vtune_rows", "hotspots"),
        ("layer_shapes", "shapes"),
        ("model_files", "model"),
        ("layer_executions", "layers"),
        ("ipu_tiles", "tile_memory"),
        ("vtune_metrics WHERE metric = 'Elapsed Time'", "metrics"),
        ("vtune_metrics", "findings"),
        ("host_timers WHERE source <> 'benchmark_app'", "host"),
        ("graph_nodes", "partitioning"),
    ];
    for (rows, name) in choices {
        let table = rows.split(' ').next().and_then(table_named);
        let may_have_rows =
            table.is_some_and(|table| members.iter().any(|member| !engine.store().is_empty(table, member)));
        let sql = format!("SELECT 1 FROM {rows} LIMIT 1");
        if may_have_rows && (!rows.contains(' ') || !Page::read(engine.query(&sql, &[run])?)?.rows.is_empty()) {
            return Ok(name);
        }
    }
    Ok("summary")
}
