//! `vaisql ingest`.

use std::path::PathBuf;
use std::sync::Arc;

use super::console::{self, as_argument};
use super::{Context, Status, parse_pair, progress, report};
use crate::engine::{Engine, Rows};
use crate::error::Result;
use crate::ingest::{self, Change, Options, Outcome};
use crate::render::{self, BOLD, Format, Look, Page, printable};
use crate::schema::{Row, SourceFileRow};
use crate::store::RunId;
use crate::wording::count;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Zips, folders or files. Each becomes a run
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Make all paths one run of this name
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// The compiler's output folder, for layer names and settings
    #[arg(long, value_name = "DIR")]
    design: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

/// The options that every command which ingests takes.
#[derive(clap::Args)]
pub(super) struct Reading {
    /// The model's name, which ties its runs together over time
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// A label, for selectors such as baseline=yes. Repeat it for more
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = parse_pair)]
    tags: Vec<(String, String)>,
    /// The NPU's clock, in place of the file's
    #[arg(long, value_name = "MHZ", value_parser = parse_frequency)]
    frequency: Option<f64>,
    /// A CSV file that names timer ids: id, name and optionally op_type
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// Take every file, not only those of the newest execution
    #[arg(long)]
    all_files: bool,
    /// Overwrite a run of the same name
    #[arg(long)]
    replace: bool,
    /// Refuse a capture that has a damaged file
    #[arg(long)]
    strict: bool,
}

impl Reading {
    pub(super) fn options(self) -> Options {
        Options {
            tags: self.tags.into_iter().chain(self.model.map(|model| ("model".to_owned(), model))).collect(),
            frequency_mhz: self.frequency,
            names: self.names,
            all_files: self.all_files,
            replace: self.replace,
            strict: self.strict,
            ..Options::default()
        }
    }
}

fn parse_frequency(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|mhz| (1.0..=100_000.0).contains(mhz))
        .ok_or("give megahertz, from 1 to 100000, such as 1250")
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    let run = arguments.run.as_deref().map(RunId::new).transpose()?;
    let options = Options { run, design: arguments.design, ..arguments.reading.options() };
    let engine = context.engine()?;
    let (outcomes, status) = ingest_all(context, &arguments.paths, &options)?;
    show(context, &engine, &outcomes).or_else(|error| if error.is_closed_pipe { Ok(()) } else { Err(error) })?;
    Ok(status)
}

/// One bad capture does not stop the others; its error is shown, and the status says so.
pub(super) fn ingest_all(context: &Context, paths: &[PathBuf], options: &Options) -> Result<(Vec<Outcome>, Status)> {
    let (progress, mut outcomes, mut status) = (Arc::default(), Vec::new(), Status::Done);
    for job in ingest::plan(paths, options, &progress)? {
        match progress::while_showing(&progress, &job.label, || ingest::ingest(&context.store, &job, options)) {
            Ok(outcome) => outcomes.push(outcome),
            Err(error) => {
                console::show_error(&error);
                status = Status::Failed;
            }
        }
    }
    Ok((outcomes, status))
}

/// What was found, the headline latency, the notes, and what to try next.
pub(super) fn show(context: &Context, engine: &Engine, outcomes: &[Outcome]) -> Result<()> {
    let (summary, notes) = (report::find("summary")?, report::find("notes")?);
    let mut summaries = Vec::new();
    for Outcome { run, change } in outcomes {
        let rows = engine.report(summary, Some(run))?;
        if context.console.format == Format::Table {
            context.console.print(&headline(context, run, *change, &Page::read(rows)?)?)?;
        } else {
            summaries.push((rows.schema(), rows.collect::<Result<Vec<_>>>()?));
        }
        let page = Page::read(engine.report(notes, Some(run))?)?;
        if *change != Change::Unchanged && !page.rows.is_empty() {
            console::tell(&page.draw(&Look::of(notes), console::error_target()));
        }
    }
    if let Some((schema, _)) = summaries.first().cloned() {
        let rows = Rows::from_batches(schema, summaries.into_iter().flat_map(|(_, batches)| batches).collect());
        return context.console.print_rows(rows, &Look::default());
    }
    outcomes.last().map_or(Ok(()), |last| context.console.print(&next_step(context, engine, &last.run)?))
}

fn headline(context: &Context, run: &RunId, change: Change, summary: &Page) -> Result<String> {
    let mut text = match change {
        Change::Added => format!("Ingested {BOLD}{run}{BOLD:#}"),
        Change::Replaced => format!("Replaced {BOLD}{run}{BOLD:#}"),
        Change::Unchanged => format!("Already ingested as {BOLD}{run}{BOLD:#}; nothing changed"),
    };
    if change != Change::Unchanged {
        text += &found(context, run)?;
    }
    for row in &summary.rows {
        let number = |column| summary.get(row, column).as_f64();
        let amount = |column, noun| count(number(column).unwrap_or(0.0) as usize, noun);
        let latency = number("median_us").map_or("none complete".to_owned(), |us| {
            format!("median {BOLD}{}{BOLD:#}", render::duration(us).trim_end())
        });
        let timeline = summary.get(row, "timeline").to_text();
        let incomplete = number("incomplete_inferences")
            .filter(|n| *n > 0.0)
            .map(|n| format!(" ({n} incomplete)"))
            .unwrap_or_default();
        text += &format!(
            "\n  {timeline}: {}, {}{incomplete}, {latency}",
            amount("timed_layers", "layer"),
            amount("total_inferences", "inference")
        );
    }
    Ok(text + "\n")
}

/// The formats that were read, and how many files were not.
fn found(context: &Context, run: &RunId) -> Result<String> {
    let describe = |file: &crate::store::StoredRow| {
        file.text("status").filter(|status| status != "taken").or_else(|| file.text("format"))
    };
    let mut kinds: Vec<String> =
        context.store.snapshot()?.read(SourceFileRow::TABLE, run, describe)?.into_iter().flatten().collect();
    let is_unread = |kind: &str| ["damaged", "skipped", "unrecognised"].contains(&kind);
    kinds.sort_by_key(|kind| (is_unread(kind), kind.clone()));
    let tally = |same: &[String]| {
        if same.len() > 1 || is_unread(&same[0]) { format!("{} ({})", same[0], same.len()) } else { same[0].clone() }
    };
    let tallies: Vec<String> = kinds.chunk_by(|a, b| a == b).map(tally).collect();
    let list = render::wrap("  files: ", &tallies.join(", "), context.console.target().width);
    Ok(if tallies.is_empty() { String::new() } else { format!("\n{list}") })
}

/// The first report that has something to show.
fn next_step(context: &Context, engine: &Engine, run: &RunId) -> Result<String> {
    let choices = [("layer_executions", "layers"), ("host_timers", "host")];
    let mut report = "summary";
    for (table, name) in choices {
        if !Page::read(engine.query(&format!("SELECT 1 FROM {table} LIMIT 1"), &[run])?)?.rows.is_empty() {
            report = name;
            break;
        }
    }
    let root = context.store.root();
    let is_default = std::env::var_os("VAISQL_STORE").map_or(root == "vaisql-data", |stated| root == stated);
    let store =
        if is_default { String::new() } else { format!(" --store \"{}\"", printable(&root.display().to_string())) };
    Ok(format!("Next: vaisql report {report} --run {}{store}\n", as_argument(run)))
}
