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
    /// The run's name, or a selector [default: latest]
    #[arg(long, value_name = "RUN")]
    pub(super) run: Option<String>,
    /// Only the runs of this model; for a report about one run, the latest of them
    #[arg(long, value_name = "NAME")]
    pub(super) model: Option<String>,
    /// Only the runs with this tag, likewise
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = super::parse_pair)]
    pub(super) tags: Vec<(String, String)>,
    /// Show only the first N rows
    #[arg(long, value_name = "N", conflicts_with = "all")]
    pub(super) limit: Option<usize>,
    /// Show every row of a long table. CSV and JSON always have them all
    #[arg(long)]
    pub(super) all: bool,
}

pub(super) fn run(context: &Context, Arguments { name, run, model, tags, limit, all }: Arguments) -> Result<Status> {
    let console = context.console;
    let Some(name) = name else {
        let engines = context.store.engines()?;
        let reports = engines.library().reports.iter().map(|report| [report.name.to_owned(), report.purpose()]);
        return list(console, ["report", "purpose"], reports).map(|()| Status::Done);
    };
    let options = ReportOptions { run, model, tags, limit, all, only_rows: !console.format.is_for_people() };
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
