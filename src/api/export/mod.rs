//! Writing a run's results as files.

mod logdir;
mod profile;
mod superset;
mod vaiprofile;
mod views;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub(crate) use profile::ProfileReports;

use super::Store;
use crate::engine::{Engine, Engines, quote};
use crate::error::{Error, FileContext, Result};
use crate::outputs::{self, OutputFolder};
use crate::render;
use crate::store::{self, RunId, table_named};
use crate::wording::{count, some_of};

pub(crate) struct Export {
    pub(crate) kind: Kind,
    pub(crate) out: PathBuf,
    pub(crate) run: Option<String>,
    pub(crate) base: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) comment: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) inferences: Option<RangeInclusive<u32>>,
    /// Replace files that vaisql did not write, or that have been edited.
    pub(crate) force: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Kind {
    /// The four CSV files and the workbook that AMD's vaiprofile makes
    Vaiprofile,
    /// Every view as a Parquet file, for BI tools
    Parquet,
    /// Every view in one SQLite file, for BI tools that cannot read Parquet
    Sqlite,
    /// A dashboard to import into Superset
    Superset,
    /// A Chrome trace, for Perfetto
    Perfetto,
    /// The web pages of a run in one file, to attach to a ticket
    #[cfg(feature = "web")]
    Html,
}

type Files = Vec<(String, Vec<u8>)>;

impl Store {
    /// Returns a sentence that says what was written.
    pub(crate) fn export(&self, export: &Export) -> Result<String> {
        let is_of_tables = matches!(export.kind, Kind::Vaiprofile | Kind::Parquet | Kind::Sqlite | Kind::Superset);
        if export.inferences.is_some() && is_of_tables {
            return Err(Error::new("only a perfetto or html export takes --inferences").help("leave it out"));
        }
        let of_pages = [("base", &export.base), ("title", &export.title), ("comment", &export.comment)];
        if let Some((flag, _)) =
            of_pages.iter().find(|(_, it)| it.is_some() && (is_of_tables || export.kind == Kind::Perfetto))
        {
            return Err(Error::new(format!("only an html export takes --{flag}")).help("leave it out"));
        }
        refuse_table_folders(&export.out)?;
        match (export.kind, &export.url, &export.run) {
            (Kind::Superset, _, None) => return superset::write(export),
            (Kind::Superset, ..) => return Err(Error::new("the dashboard is of all runs").help("leave out --run")),
            (_, Some(_), _) => return Err(Error::new("only a superset export takes --url").help("leave it out")),
            _ => {}
        }
        self.reading(|held, engines| {
            let run = held.select_loosely(export.run.as_deref().unwrap_or("latest"))?;
            let only = export.run.as_ref().map(|_| &run);
            let files = match export.kind {
                Kind::Vaiprofile => engines.together(&[&run], |engine| vaiprofile::files(&engine, &run))?,
                Kind::Parquet => engines.together(&[], |engine| views::parquet(&engine, only))?,
                Kind::Sqlite => return engines.together(&[], |engine| views::sqlite(&engine, only, export)),
                Kind::Superset => unreachable!("it needs no store"),
                Kind::Perfetto => return perfetto(&engines.clone().start()?, &run, export),
                #[cfg(feature = "web")]
                Kind::Html => return html(engines, &run, export),
            };
            write(OutputFolder::new(export.out.clone(), export.force), &files)
        })
    }
}

/// Whatever lies in a table's folder is taken for a run.
fn refuse_table_folders(out: &Path) -> Result<()> {
    let is_a_table = |folder: &Path| {
        let folder = folder.canonicalize().unwrap_or_default();
        folder.file_name().and_then(|name| table_named(name.to_str()?)).is_some()
            && folder.parent().is_some_and(store::Store::is_at)
    };
    if std::path::absolute(out).or_cannot("find", out)?.ancestors().any(is_a_table) {
        return Err(
            Error::new(format!("{} is in a table of a store", out.display())).help("write elsewhere with --out")
        );
    }
    Ok(())
}

fn write(folder: OutputFolder, files: &Files) -> Result<String> {
    let names = files.iter().map(|(name, _)| name.as_str());
    let listed = if files.len() > 5 { some_of(names) } else { names.collect::<Vec<_>>().join(", ") };
    let text = format!("Wrote {listed} in {}", folder.path().display());
    folder.write(files).map(|()| text)
}

#[cfg(feature = "web")]
fn html(engines: &Engines, run: &RunId, export: &Export) -> Result<String> {
    if export.inferences.as_ref().is_some_and(|range| range.start() != range.end()) {
        return Err(Error::new("an html export shows one inference on its timeline")
            .help("give --inferences one number, or export a range with `vaisql export perfetto`"));
    }
    let inference = export.inferences.as_ref().map(|range| range.start().to_string());
    let parameters = [
        ("base", export.base.clone()),
        ("title", export.title.clone()),
        ("comment", export.comment.clone()),
        ("inference", inference),
    ];
    let parameters = parameters.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
    let document = render::pages::export(engines, run, &parameters)?;
    outputs::write_one(&export.out, export.force, |out| {
        out.write_all(document.as_bytes()).or_cannot("write", &export.out)
    })?;
    Ok(format!("Wrote the pages of {run} to {}", export.out.display()))
}

fn perfetto(engine: &Engine, run: &RunId, export: &Export) -> Result<String> {
    let range =
        export.inferences.as_ref().map(|range| format!(" AND inference BETWEEN {} AND {}", range.start(), range.end()));
    let sql = format!(
        "SELECT process, track, name, kind, start_us, duration_us, inference, detail FROM trace_slices WHERE run_id = {}{}
         ORDER BY process, kind, track, start_us, duration_us DESC",
        quote(run.as_str()),
        range.unwrap_or_default()
    );
    let slices = outputs::write_one(&export.out, export.force, |out| {
        match render::chrome_trace(engine.query(&sql, &[run])?, out)? {
            0 if export.inferences.is_none() => Err(Error::new(format!("nothing in run {run} has a start time"))
                .help("averages and totals make no timeline; `vaisql export html` shows them")),
            0 => Err(Error::new(format!("run {run} has no such inferences"))
                .help(format!("`vaisql report inferences --run {run}` lists them"))),
            slices => Ok(slices),
        }
    })?;
    Ok(format!("Wrote {} to {}; open it at ui.perfetto.dev", count(slices, "slice"), export.out.display()))
}
