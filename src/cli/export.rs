//! `vaisql export`.

use std::path::PathBuf;

use super::{Context, Status, console};
use crate::engine::{Engine, Rows, quote};
use crate::error::{Error, Result};
use crate::outputs::OutputFolder;
use crate::render::{self, Bars, Format, Look, Page, Sheet, Target, printable};
use crate::store::RunId;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What to write
    kind: Kind,
    /// The folder to write into
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The run's name, or a selector
    #[arg(long, value_name = "RUN", default_value = "latest")]
    run: String,
    /// Replace files that vaisql did not write
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// The four CSV files and the workbook that AMD's vaiprofile makes
    Vaiprofile,
}

/// A view, and the order of its rows.
pub(super) type Listing = (&'static str, &'static str);

/// Each sheet of the workbook. The last is also `<model>.csv`.
const VAIPROFILE: [(&str, Listing); 4] = [
    ("summary", ("performance_summary", "timeline, ordinal")),
    ("cause", ("performance_cause", "timeline, ordinal")),
    ("gist", ("performance_gist", "timeline, ordinal")),
    ("detail", ("performance_detail", "timeline, ordinal, scope <> 'layer', scope DESC, unit")),
];

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let run = context.store.snapshot()?.select(&arguments.run)?;
    let folder = OutputFolder::new(arguments.out.clone(), arguments.force);
    let files = match arguments.kind {
        Kind::Vaiprofile => vaiprofile_files(&context.engine()?, &run)?,
    };
    write(context, folder, &files).map(|()| Status::Done)
}

pub(super) type Files = Vec<(String, Vec<u8>)>;

pub(super) fn write(context: &Context, folder: OutputFolder, files: &Files) -> Result<()> {
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    let text = format!("{}\n", printable(&format!("Wrote {} in {}", names.join(", "), folder.path().display())));
    folder.write(files)?;
    // In the other formats, standard output holds only rows.
    if context.console.format == Format::Table {
        console::unless_closed(context.console.print(&text))?
    } else {
        console::tell(&text)
    }
    Ok(())
}

/// The names that do not depend on the model's.
pub(super) fn vaiprofile_names() -> [String; 3] {
    [0, 1, 2].map(|at| format!("model_performance_{}.csv", VAIPROFILE[at].0))
}

pub(super) fn vaiprofile_files(engine: &Engine, run: &RunId) -> Result<Files> {
    let model = engine.store().snapshot()?.run(run)?.model;
    // A model's name comes from a capture, so it is made a safe file name first.
    let stem = RunId::derived_from(
        model.as_deref().filter(|model| !model.starts_with("model_performance_")).unwrap_or(run.as_str()),
    );
    let (mut files, mut sheets) = (Files::new(), Vec::new());
    for ((title, listing), name) in
        VAIPROFILE.into_iter().zip(vaiprofile_names().into_iter().chain([format!("{stem}.csv")]))
    {
        let rows = engine.query(&select(listing, run), &[run])?;
        let (schema, batches) = (rows.schema(), rows.collect::<Result<Vec<_>>>()?);
        let again = || Rows::from_batches(schema.clone(), batches.clone());
        files.push((name, csv(again())?));
        let chart = match title {
            "summary" => {
                Some(Bars { title: "Share of layer time by cause (%)", labels: "cause", stacked: &["share_pct"] })
            }
            "gist" => {
                Some(Bars { title: "Cycles per layer", labels: "layer", stacked: &["compute_cycles", "stall_cycles"] })
            }
            _ => None,
        };
        sheets.push(Sheet { title, page: Page::read(again())?, chart });
    }
    if sheets.iter().all(|sheet| sheet.page.rows.is_empty()) {
        return Err(Error::new(format!("run {run} has no NPU layers to report on")).help(format!(
            "these reports need NPU timers or a trace; `vaisql report notes --run {run}` may say more"
        )));
    }
    files.push((format!("{stem}.xlsx"), render::workbook(&sheets)?));
    Ok(files)
}

/// One CSV file per view, named after it.
pub(super) fn view_files(engine: &Engine, run: &RunId, listings: &[Listing]) -> Result<Files> {
    listings
        .iter()
        .map(|&listing| Ok((format!("{}.csv", listing.0), csv(engine.query(&select(listing, run), &[run])?)?)))
        .collect()
}

fn select((view, order): Listing, run: &RunId) -> String {
    format!("SELECT * FROM {view} WHERE run_id = {} ORDER BY {order}", quote(run.as_str()))
}

fn csv(rows: Rows) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    render::write(rows, &Look::default(), Target { format: Format::Csv, ..Target::default() }, &mut bytes)
        .map(|()| bytes)
}
