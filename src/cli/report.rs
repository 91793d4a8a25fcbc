//! `vaisql report`.

use super::console::{self, Console};
use super::{Context, Status};
use crate::engine::{self, Engine, SqlFile, quote};
use crate::error::{Error, Result};
use crate::render::{self, Look, Page};
use crate::store::RunId;
use crate::wording::nearest;

#[derive(clap::Args, Default)]
pub(super) struct Arguments {
    /// The report. Without one, they are listed
    pub(super) name: Option<String>,
    /// The run's name, or a selector [default: latest]
    #[arg(long, value_name = "RUN")]
    pub(super) run: Option<String>,
    /// Show only the first N rows
    #[arg(long, value_name = "N", conflicts_with = "all")]
    pub(super) limit: Option<usize>,
    /// Show every row of a long table. CSV and JSON always have them all
    #[arg(long)]
    pub(super) all: bool,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    show(context.console, &context.engine()?, arguments).map(|()| Status::Done)
}

pub(super) fn find(name: &str) -> Result<&'static SqlFile> {
    let names = || engine::reports().iter().map(|report| report.name);
    engine::reports().iter().find(|report| report.name == name).ok_or_else(|| {
        Error::new(format!("there is no report named {name}")).help(match nearest(name, names()) {
            Some(near) => format!("did you mean {near}?"),
            None => format!("the reports are {}; give a run with --run", names().collect::<Vec<_>>().join(", ")),
        })
    })
}

pub(super) fn show(console: Console, engine: &Engine, arguments: &Arguments) -> Result<()> {
    let Some(name) = &arguments.name else {
        return list(
            console,
            engine,
            ["report", "purpose"],
            engine::reports().iter().map(|report| [report.name.to_owned(), report.purpose()]),
        );
    };
    let report = find(name)?;
    let selector = arguments.run.as_deref().unwrap_or("latest");
    let run = report.is_about_a_run().then(|| engine.store().snapshot()?.select(selector)).transpose()?;
    if !console.format.is_for_people() {
        return console.print_rows(
            engine.report(report, run.as_ref())?.first(arguments.limit.unwrap_or(usize::MAX)),
            &Look::default(),
        );
    }
    for (at, name) in report.directive("sections").unwrap_or(report.name).split(", ").enumerate() {
        let section = find(name)?;
        let mut look = Look::of(section);
        if section.name == report.name || arguments.all {
            look.rows = arguments.limit.or(look.rows.filter(|_| !arguments.all));
        }
        let page = Page::read(engine.report(section, run.as_ref())?)?;
        // A further section with nothing to show is left out.
        if at == 0 || !page.rows.is_empty() {
            console.print(if at == 0 { "" } else { "\n" })?;
            print_section(console, section, run.as_ref().filter(|_| at == 0), &page, &look)?;
        }
    }
    Ok(())
}

fn print_section(console: Console, section: &SqlFile, run: Option<&RunId>, page: &Page, look: &Look) -> Result<()> {
    let title = section.directive("title").unwrap_or(section.name);
    console.print_title(&run.map_or_else(|| title.to_owned(), |run| format!("{title} of {run}")))?;
    if page.rows.is_empty() {
        console::tell(
            &(render::wrap("", section.directive("empty").unwrap_or("No rows."), console.target().width) + "\n"),
        );
        return Ok(());
    }
    console.print(&page.draw(look, console.target()))?;
    let footnote = section.directive("footnote").map(|text| render::wrap("", text, console.target().width));
    footnote.map_or(Ok(()), |text| console.print(&format!("\n{}{text}{:#}\n", render::DIM, render::DIM)))
}

/// Prints a list of our own as a query's rows, so that it comes in every format.
pub(super) fn list<const N: usize>(
    console: Console,
    engine: &Engine,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    let rows: Vec<String> = rows.map(|row| format!("({})", row.map(|cell| quote(&cell)).join(", "))).collect();
    let sql = format!("SELECT * FROM (VALUES {}) AS list(\"{}\")", rows.join(", "), columns.join("\", \""));
    console.print_rows(engine.query(&sql, &[])?, &Look { wraps_last: true, ..Look::default() })
}
