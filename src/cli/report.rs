//! `vaisql report`.

use super::console::Console;
use super::{Context, Status};
use crate::api::{ReportOptions, Rows};
use crate::error::Result;
use crate::render::Look;

#[derive(clap::Args, Default)]
pub(super) struct Arguments {
    /// The report. Without one, they are listed
    pub(super) name: Option<String>,
    /// For the report `layer`: the layer's name, or a part of it that no other has [default: the slowest]
    pub(super) layer: Option<String>,
    /// The run's name, or a selector [default: latest]
    #[arg(long, value_name = "RUN")]
    pub(super) run: Option<String>,
    /// For the report `layers`: only those of this operator type
    #[arg(long, value_name = "TYPE")]
    pub(super) op: Option<String>,
    /// For the report `layers`: only those with this text in their name
    #[arg(long = "match", value_name = "TEXT")]
    pub(super) matching: Option<String>,
    #[command(flatten)]
    pub(super) rows: Choice,
}

#[derive(clap::Args, Default)]
pub(super) struct Choice {
    /// Only the runs of this model; for a report about one run, the latest of them
    #[arg(long, value_name = "NAME")]
    pub(super) model: Option<String>,
    /// Only the runs with this tag, likewise
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = super::parse_pair)]
    pub(super) tags: Vec<(String, String)>,
    /// Show only the first N rows
    #[arg(long, value_name = "N", conflicts_with = "all")]
    pub(super) limit: Option<usize>,
    /// Show every row of a long table, and the members of merged runs. CSV and JSON always have them all
    #[arg(long)]
    pub(super) all: bool,
}

pub(super) fn run(context: &Context, Arguments { name, layer, run, op, matching, rows }: Arguments) -> Result<Status> {
    let (console, Choice { model, tags, limit, all }) = (context.console, rows);
    let Some(name) = name else {
        let engines = context.store.engines()?;
        let reports = engines.library().reports.iter().map(|report| [report.name.to_owned(), report.purpose()]);
        return list(console, ["report", "purpose"], reports).map(|()| Status::Done);
    };
    let options =
        ReportOptions { run, layer, op, matching, model, tags, limit, all, only_rows: !console.format.is_for_people() };
    console.print_report(&context.store.report(&name, &options)?).map(|()| Status::Done)
}

/// Prints a list of our own as a query's rows, so that it comes in every format.
pub(super) fn list<const N: usize>(
    console: Console,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    console.print_rows(Rows::of_texts(columns, &Vec::from_iter(rows))?, &Look { wraps_last: true, ..Look::default() })
}
