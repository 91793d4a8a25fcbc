//! The ready-made reports.

use std::fmt;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;

use super::Store;
use crate::engine::{Engine, Engines, Kept, SqlFile, Value};
use crate::error::{Error, ErrorKind, Result};
use crate::model::tables::TimelineRow;
use crate::render::{Block, Document, Look, Page, Target};
use crate::store::{Entry, RunId, Snapshot};
use crate::table::Row;
use crate::wording::count;

/// Which runs a report is about, and how much of it is wanted. The default is that of `vaisql report`.
#[derive(Debug, Default, Clone)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The run. Otherwise it is the latest.
    pub run: Option<String>,
    /// For the report `layer`: the layer's name, or a part of it that no other has. Otherwise it is the slowest.
    pub layer: Option<String>,
    /// For the report `layers`: only those of this operator type.
    pub op: Option<String>,
    /// For the report `layers`: only those with this text in their name.
    pub matching: Option<String>,
    /// Only the runs of this model; for a report about one run, the latest of them.
    pub model: Option<String>,
    /// Only the runs with these tags, likewise.
    pub tags: Vec<(String, String)>,
    /// Only the first rows.
    pub limit: Option<usize>,
    /// The text shows every row of a long table.
    pub all: bool,
    /// Leave out the text, and the further queries that it takes.
    pub only_rows: bool,
}

/// Exact rows for a program, and text for people. It displays as the terminal shows it.
pub struct Report {
    pub(crate) rows: Kept,
    /// If only the rows were wanted, it has only asides.
    pub(crate) document: Document,
    pub(crate) is_only_rows: bool,
}

impl ReportOptions {
    /// By the names of their placeholders.
    fn filters(&self) -> [(&'static str, &str); 3] {
        [("layer", &self.layer), ("op", &self.op), ("match", &self.matching)]
            .map(|(name, it)| (name, it.as_deref().unwrap_or_default()))
    }
}

impl Store {
    /// One of the reports that `vaisql report` lists.
    ///
    /// # Errors
    /// If there is no such report or run, or a file is damaged.
    pub fn report(&self, name: &str, options: &ReportOptions) -> Result<Report> {
        self.reading(|held, engines| {
            let report = engines.library().report(name)?;
            let runs = choose_runs(held, report, options)?;
            if let Some((filter, _)) =
                options.filters().iter().find(|(filter, value)| !value.is_empty() && !report.takes(filter))
            {
                let help = if *filter == "layer" {
                    "give a run with --run, or see `report layer NAME`"
                } else {
                    "`report layers` does"
                };
                return Err(Error::new(format!("the report {name} takes no {filter}")).help(help));
            }
            if report.is_about_a_run() && report.takes("layer") {
                return about_a_layer(held, engines, report, &runs[0], options);
            }
            if report.is_about_a_run() {
                return about(engines, report, &[&runs[0]], options);
            }
            let (made, warning) = held.sparing_sound_runs(&runs, |runs| about(engines, report, runs, options));
            warning.iter().for_each(&*self.warn);
            made
        })
    }
}

fn about_a_layer(
    held: &Snapshot,
    engines: &Engines,
    report: &SqlFile,
    run: &RunId,
    options: &ReportOptions,
) -> Result<Report> {
    let name = engines.together(&[run], |engine| engine.find_layer(run, options.layer.as_deref()))?;
    let mut made = about(engines, report, &[run], &ReportOptions { layer: Some(name.clone()), ..options.clone() })?;
    let recent = held.recent_of_its_model(run)?;
    if !options.only_rows && !report.is_the_users() && recent.len() > 1 {
        let (panel, runs) = (engines.library().panel("layer_history")?, Vec::from_iter(&recent));
        // Another run's damage must not cost this one its report.
        if let Ok(page) = engines.together(&runs, |it| Page::read(it.report_with(panel, &runs, &[("layer", &name)])?)) {
            made.document.section(panel.directive("title").unwrap_or_default(), page, &Look::of(panel));
        }
    }
    Ok(made)
}

fn about(engines: &Engines, report: &SqlFile, runs: &[&RunId], options: &ReportOptions) -> Result<Report> {
    // A user's report may well set its run beside others.
    engines.together(if report.is_the_users() { &[] } else { runs }, |engine| {
        let filters = options.filters();
        let (rows, mut document) = (engine.report_with(report, runs, &filters)?.keep()?, Document::default());
        let sections = report.directive("sections").unwrap_or(report.name).split(", ").filter(|_| !options.only_rows);
        for (at, name) in sections.enumerate() {
            let (section, rows, limit) = if name == report.name {
                (report, rows.rows(), options.limit)
            } else {
                let section = engine.library().panel(name)?;
                if !engine.may_have_rows(section) {
                    continue;
                }
                (
                    section,
                    engine.report_with(section, runs, &filters)?,
                    section.directive("preview").and_then(|rows| rows.parse().ok()),
                )
            };
            let (title, mut page, mut look) =
                (section.directive("title").unwrap_or(name), Page::read(rows)?, Look::of(section));
            look.rows = limit.or(look.rows).filter(|_| !options.all);
            let fold = section.directive("fold").filter(|_| !options.all);
            let folded =
                fold.map_or(0, |column| page.take_rows(|page, row| *page.get(row, column) != Value::Null).rows.len());
            let footnote = page.footnote(section);
            if at > 0 {
                document.section(title, page, &look);
            } else {
                document.push(Block::Title(if report.is_about_a_run() {
                    format!("{title} of {}", runs[0])
                } else {
                    title.to_owned()
                }));
                if page.rows.is_empty() {
                    document.aside(Block::Paragraph(engine.why_empty(section, runs.first().copied())));
                } else {
                    document.push(Block::Table(page, look));
                }
            }
            let members = format!("Merged runs stand for their {}; --all lists those too.", count(folded, "member"));
            document.0.extend((folded > 0).then_some(Block::Footnote(members)));
            document.0.extend(footnote.map(|text| Block::Footnote(text.to_owned())));
        }
        if report.is_about_a_run()
            && !options.only_rows
            && rows.schema.column_with_name("timeline").is_some()
            && report.name != "summary"
        {
            document.0.extend(sessions(&engine, runs[0])?.map(Block::Footnote));
        }
        let rows = rows.rows().first(options.limit.unwrap_or(usize::MAX)).keep()?;
        Ok(Report { rows, document, is_only_rows: options.only_rows })
    })
}

/// Which timeline is which, where the user named the sessions.
fn sessions(engine: &Engine, run: &RunId) -> Result<Option<String>> {
    let held = engine.store().snapshot()?;
    let named =
        held.read(TimelineRow::TABLE, &held.first_capture(run)?, |row| row.text("timeline").zip(row.text("session")))?;
    let named = Vec::from_iter(named.into_iter().flatten());
    let list = Vec::from_iter(named.iter().map(|(timeline, session)| format!("{timeline} is {session}")));
    Ok(named.iter().any(|(_, session)| *session != named[0].1).then(|| format!("Sessions: {}.", list.join(", "))))
}

/// The one run of a report about a run. For a report that spans the store, the runs that the
/// options pick, or none for all of them.
fn choose_runs(store: &Snapshot, report: &SqlFile, options: &ReportOptions) -> Result<Vec<RunId>> {
    let mut pairs = options.tags.clone();
    pairs.extend(options.model.clone().map(|model| ("model".to_owned(), model)));
    let selector = pairs.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",");
    if report.is_about_a_run() {
        return match (&options.run, pairs.is_empty()) {
            (Some(_), false) => Err(Error::new("--run cannot be combined with --model or --tag here")
                .help("put it all in one selector: --run model=NAME,KEY=VALUE")),
            (None, false) => Ok(vec![store.select(&selector)?]),
            (run, true) => Ok(vec![store.select_loosely(run.as_deref().unwrap_or("latest"))?]),
        };
    }
    if let Some(run) = options.run.as_deref().map(|run| store.run(&store.select_loosely(run)?)).transpose()? {
        pairs.push(run.model.map_or(("run_id".to_owned(), run.id.to_string()), |model| ("model".to_owned(), model)));
    }
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    let matching = |run: &Entry| store.matches(run, &pairs).map(|it| it.then(|| run.id.clone())).transpose();
    let runs: Vec<RunId> = store.in_full()?.selectable()?.into_iter().filter_map(matching).collect::<Result<_>>()?;
    if runs.is_empty() {
        Err(Error::new(format!("no run matches {selector}"))
            .help("`vaisql runs` lists the runs with their models and tags")
            .of_kind(ErrorKind::UnknownRun))
    } else {
        Ok(runs)
    }
}

impl Report {
    /// The names and types of the columns.
    pub fn schema(&self) -> SchemaRef {
        self.rows.schema.clone()
    }

    /// The rows, as `--format csv` gives them.
    pub fn batches(&self) -> &[RecordBatch] {
        &self.rows.batches
    }

    /// The text as a piece of HTML with no script, for a notebook.
    #[cfg(feature = "web")]
    pub fn to_html(&self) -> String {
        crate::render::html::fragment(&self.document).into_string()
    }
}

/// A width, as in `{:100}`, fits the text to so many columns.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = Target { width: f.width().filter(|width| *width >= 20), ..Target::default() };
        self.document.0.iter().try_for_each(|block| write!(f, "{}", anstream::adapter::strip_str(&block.draw(target))))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report").field("rows", &self.rows).finish_non_exhaustive()
    }
}
