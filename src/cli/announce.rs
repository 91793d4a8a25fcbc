//! What a command says about the runs it made: what was found, the headline latency, the notes,
//! and what to try next.

use super::Context;
use super::console::{self, as_argument};
use crate::engine::{Engine, Rows, Value};
use crate::error::Result;
use crate::ingest::{Change, Outcome};
use crate::render::{self, BOLD, Format, Look, Page, printable};
use crate::store::tables::SourceFileRow;
use crate::store::{RunId, Snapshot, StoredRow};
use crate::table::Row;
use crate::wording::{count, duration, some_of};

/// The runs are in the store by now, so a closed pipe changes nothing.
pub(super) fn runs(context: &Context, engine: &Engine, outcomes: &[Outcome]) -> Result<()> {
    let shown = if context.console.format == Format::Table {
        as_text(context, engine, outcomes)
    } else {
        as_rows(context, engine, outcomes)
    };
    console::unless_closed(shown)
}

fn as_text(context: &Context, engine: &Engine, outcomes: &[Outcome]) -> Result<()> {
    let mut told = Vec::new();
    for outcome in outcomes {
        let summary = Page::read(engine.report(engine.library().report("summary")?, &[&outcome.run])?)?;
        context.console.print(&(heading(context, outcome)? + &latencies(&summary)))?;
        tell_notes(engine, outcome, &mut told)?;
    }
    outcomes.last().map_or(Ok(()), |last| context.console.print(&next_step(context, engine, &last.run)?))
}

/// The rows of the summary report, for all the runs together.
fn as_rows(context: &Context, engine: &Engine, outcomes: &[Outcome]) -> Result<()> {
    let (mut schema, mut batches, mut told) = (None, Vec::new(), Vec::new());
    for outcome in outcomes {
        let rows = engine.report(engine.library().report("summary")?, &[&outcome.run])?;
        schema = Some(rows.schema());
        batches.extend(rows.collect::<Result<Vec<_>>>()?);
        if outcome.change == Change::Unchanged {
            console::tell(&(heading(context, outcome)?));
        }
        tell_notes(engine, outcome, &mut told)?;
    }
    schema.map_or(Ok(()), |schema| context.console.print_rows(Rows::from_batches(schema, batches), &Look::default()))
}

/// The passes of one model tend to have the same notes, and each is told once.
fn tell_notes(engine: &Engine, outcome: &Outcome, told: &mut Vec<[Value; 3]>) -> Result<()> {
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
    console::tell(&page.draw(&Look::of(notes), console::error_target()));
    Ok(())
}

fn heading(context: &Context, Outcome { run, change }: &Outcome) -> Result<String> {
    let store = context.store.snapshot()?;
    let (name, is_merged) = (format!("{BOLD}{run}{BOLD:#}"), store.run(run)?.is_merged);
    Ok(match change {
        Change::Unchanged => {
            format!("Already {} as {name}; nothing changed\n", if is_merged { "merged" } else { "ingested" })
        }
        Change::Updated if is_merged => format!("Updated {name}\n"),
        _ if is_merged => format!("Merged {} into {name}\n", some_of(store.members(run)?)),
        _ => {
            let describe = |file: &StoredRow| {
                file.text("status").filter(|status| status != "taken").or_else(|| file.text("format"))
            };
            let files = tally(store.read(SourceFileRow::TABLE, run, describe)?.into_iter().flatten().collect());
            let verb = match change {
                Change::Added => "Ingested",
                Change::Updated => "Updated",
                _ => "Replaced",
            };
            format!("{verb} {name}\n{}\n", render::wrap("  files: ", &files, context.console.target().width))
        }
    })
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
        format!("  {timeline}: {layers}{rest}\n")
    };
    summary.rows.iter().map(line).collect()
}

/// The most telling report that has something to show.
fn next_step(context: &Context, engine: &Engine, run: &RunId) -> Result<String> {
    let choices = [
        ("counter_totals WHERE layer IS NOT NULL", "boundness"),
        ("vtune_tables WHERE timeline = 'gpu'", "gpu"),
        ("vtune_rows", "hotspots"),
        ("layer_shapes", "shapes"),
        ("layer_executions", "layers"),
        ("ipu_tiles", "tile_memory"),
        ("vtune_metrics WHERE metric = 'Elapsed Time'", "metrics"),
        ("vtune_metrics", "findings"),
        ("host_timers WHERE source <> 'benchmark_app'", "host"),
        ("graph_nodes", "partitioning"),
    ];
    let mut report = "summary";
    for (rows, name) in choices {
        if !Page::read(engine.query(&format!("SELECT 1 FROM {rows} LIMIT 1"), &[run])?)?.rows.is_empty() {
            report = name;
            break;
        }
    }
    let store = context.store_argument();
    Ok(format!("Next: vaisql report {report} --run {}{store}\n", as_argument(run)))
}

/// Runs a command that may replace or remove a merged run. Its members stay, since they may have
/// been ingested for their own sake, and the user is told that they count as runs again.
pub(super) fn freed_by<T>(context: &Context, command: impl FnOnce() -> Result<T>) -> Result<T> {
    let held = context.store.snapshot().and_then(|store| store.holders()).unwrap_or_default();
    let outcome = command()?;
    if !held.is_empty() {
        let runs = context.store.snapshot()?.selectable()?;
        let freed: Vec<&RunId> = runs.iter().filter(|run| held.contains_key(&run.id)).map(|run| &run.id).collect();
        if !freed.is_empty() {
            console::tell(&format!(
                "note: former members of a merged run now count as runs of their own, in history and for selectors\n  help: to drop them, run `{}`\n",
                context.command_to_remove(&freed)
            ));
        }
    }
    Ok(outcome)
}

/// Pairs select one run, which a user who meant them all must be told.
pub(super) fn other_matches(store: &Snapshot, selector: &str) -> Result<()> {
    let others = store.also_matching(selector)?;
    if !others.is_empty() {
        console::tell(&format!(
            "note: {} means the last run that matches; {} also matched: {}\n",
            printable(selector),
            count(others.len(), "other run"),
            some_of(&others)
        ));
    }
    Ok(())
}
