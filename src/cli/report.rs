//! `vaisql report`.

use super::console::{self, Console};
use super::{Context, Status};
use crate::engine::{Engine, Rows, SqlFile};
use crate::error::{Error, Result};
use crate::render::{self, Look, Page};
use crate::store::{Entry, RunId, Snapshot};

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

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    show(context.console, &context.engine()?, arguments).map(|()| Status::Done)
}

fn show(console: Console, engine: &Engine, arguments: &Arguments) -> Result<()> {
    let Some(name) = &arguments.name else {
        return list(
            console,
            ["report", "purpose"],
            engine.library().reports.iter().map(|report| [report.name.to_owned(), report.purpose()]),
        );
    };
    let report = engine.library().report(name)?;
    let runs = choose_runs(&engine.store().snapshot()?, report, arguments)?;
    if report.is_about_a_run() {
        return show_about(console, engine, report, &[&runs[0]], arguments);
    }
    let (shown, warning) =
        engine.store().sparing_sound_runs(&runs, |runs| show_about(console, engine, report, runs, arguments));
    warning.iter().for_each(console::show_warning);
    shown
}

fn show_about(
    console: Console,
    engine: &Engine,
    report: &SqlFile,
    runs: &[&RunId],
    arguments: &Arguments,
) -> Result<()> {
    // A user's report may well set its run beside others.
    let about = if report.is_the_users() { &[] } else { runs };
    if !console.format.is_for_people() {
        let rows = engine.together(about, |engine| engine.report(report, runs)?.keep())?;
        return console.print_rows(rows.first(arguments.limit.unwrap_or(usize::MAX)), &Look::default());
    }
    let sections: Vec<_> = engine.together(about, |held| {
        let read = |name| {
            let section = if name == report.name { report } else { engine.library().panel(name)? };
            Ok((section, Page::read(held.report(section, runs)?)?))
        };
        report.directive("sections").unwrap_or(report.name).split(", ").map(read).collect()
    })?;
    for (at, (section, page)) in sections.into_iter().enumerate() {
        let (title, mut look) = (section.directive("title").unwrap_or(section.name), Look::of(section));
        let preview = section.directive("preview").and_then(|rows| rows.parse().ok());
        look.rows = if section.name == report.name { arguments.limit } else { preview }
            .or(look.rows)
            .filter(|_| !arguments.all);
        if at > 0 {
            console.print_section(title, &page, &look)?;
        } else {
            console.print_title(&if report.is_about_a_run() {
                format!("{title} of {}", runs[0])
            } else {
                title.to_owned()
            })?;
            if page.rows.is_empty() {
                console::tell(
                    &(render::wrap("", section.directive("empty").unwrap_or("No rows."), console.target().width)
                        + "\n"),
                );
            } else {
                console.print(&page.draw(&look, console.target()))?;
            }
        }
        section
            .directive("footnote")
            .filter(|_| !page.rows.is_empty())
            .map_or(Ok(()), |text| console.print_footnote(text))?;
    }
    Ok(())
}

/// The one run of a report about a run. For a report that spans the store, the runs that the
/// options pick, or none for all of them.
fn choose_runs(store: &Snapshot, report: &SqlFile, arguments: &Arguments) -> Result<Vec<RunId>> {
    let mut pairs = arguments.tags.clone();
    pairs.extend(arguments.model.clone().map(|model| ("model".to_owned(), model)));
    let selector = pairs.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",");
    if report.is_about_a_run() {
        return match (&arguments.run, pairs.is_empty()) {
            (Some(_), false) => Err(Error::new("--run cannot be combined with --model or --tag here")
                .help("put it all in one selector: --run model=NAME,KEY=VALUE")),
            (None, false) => Ok(vec![store.select(&selector)?]),
            (run, true) => Ok(vec![store.select(run.as_deref().unwrap_or("latest"))?]),
        };
    }
    if let Some(run) = arguments.run.as_deref().map(|run| store.run(&store.select(run)?)).transpose()? {
        pairs.push(run.model.map_or(("run_id".to_owned(), run.id.to_string()), |model| ("model".to_owned(), model)));
    }
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    let matching = |run: Entry| store.matches(&run, &pairs).map(|it| it.then_some(run.id)).transpose();
    let runs: Vec<RunId> = store.selectable()?.into_iter().filter_map(matching).collect::<Result<_>>()?;
    if runs.is_empty() {
        Err(Error::new(format!("no run matches {selector}"))
            .help("`vaisql runs` lists the runs with their models and tags"))
    } else {
        Ok(runs)
    }
}

/// Prints a list of our own as a query's rows, so that it comes in every format.
pub(super) fn list<const N: usize>(
    console: Console,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    console.print_rows(Rows::of_texts(columns, &Vec::from_iter(rows))?, &Look { wraps_last: true, ..Look::default() })
}
