//! `vaisql export`.

pub(super) mod vaiprofile;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{Context, Status, console};
use crate::engine::{Engine, quote};
use crate::error::{Error, FileContext, Result};
use crate::outputs::{self, OutputFolder};
use crate::render::{self, Format, printable};
use crate::serve::pages;
use crate::store::{RunId, Store, table_named};
use crate::wording::{count, some_of};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What to write
    kind: Kind,
    /// The folder to write into; for perfetto and html, the file
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The run's name, or a selector [default: latest; for parquet, all runs]
    #[arg(long, value_name = "RUN")]
    run: Option<String>,
    /// For html: a run to compare with
    #[arg(long, value_name = "RUN")]
    base: Option<String>,
    /// For perfetto, one inference or a range, such as 3 or 1-5 [default: all]. For html, the one on the timeline
    /// [default: a typical one]
    #[arg(long, value_name = "RANGE", value_parser = parse_range)]
    inferences: Option<RangeInclusive<u32>>,
    /// Replace files that vaisql did not write, or that have been edited
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    /// The four CSV files and the workbook that AMD's vaiprofile makes
    Vaiprofile,
    /// Every view as a Parquet file, for BI tools
    Parquet,
    /// A Chrome trace, for Perfetto
    Perfetto,
    /// The web pages of a run in one file, to attach to a ticket
    Html,
}

pub(super) type Files = Vec<(String, Vec<u8>)>;

fn parse_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or("give a number or a range, such as 3 or 1-5")
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    if arguments.inferences.is_some() && ![Kind::Perfetto, Kind::Html].contains(&arguments.kind) {
        return Err(Error::new("only a perfetto or html export takes --inferences").help("leave it out"));
    }
    if arguments.base.is_some() && arguments.kind != Kind::Html {
        return Err(Error::new("only an html export takes --base").help("leave it out"));
    }
    refuse_table_folders(&arguments.out)?;
    // Held throughout, so that all the files show one state of the store.
    let (store, engine) = (context.store.snapshot()?, context.engine()?);
    let run = store.select(arguments.run.as_deref().unwrap_or("latest"))?;
    let files = match arguments.kind {
        Kind::Vaiprofile => engine.together(&[&run], |engine| vaiprofile::files(&engine, &run))?,
        Kind::Parquet => engine.together(&[], |engine| parquet_files(&engine, arguments.run.as_ref().map(|_| &run)))?,
        Kind::Perfetto => return perfetto(context, &engine, &run, arguments).map(|()| Status::Done),
        Kind::Html => return html(context, &engine, &run, arguments).map(|()| Status::Done),
    };
    write(context, OutputFolder::new(arguments.out.clone(), arguments.force), &files).map(|()| Status::Done)
}

/// Whatever lies in a table's folder is taken for a run.
fn refuse_table_folders(out: &Path) -> Result<()> {
    let is_a_table = |folder: &Path| {
        let folder = folder.canonicalize().unwrap_or_default();
        folder.file_name().and_then(|name| table_named(name.to_str()?)).is_some()
            && folder.parent().is_some_and(Store::is_at)
    };
    if std::path::absolute(out).or_cannot("find", out)?.ancestors().any(is_a_table) {
        return Err(
            Error::new(format!("{} is in a table of a store", out.display())).help("write elsewhere with --out")
        );
    }
    Ok(())
}

pub(super) fn write(context: &Context, folder: OutputFolder, files: &Files) -> Result<()> {
    let names = files.iter().map(|(name, _)| name.as_str());
    let listed = if files.len() > 5 { some_of(names) } else { names.collect::<Vec<_>>().join(", ") };
    let text = format!("Wrote {listed} in {}", folder.path().display());
    folder.write(files).and_then(|()| announce(context, &text))
}

/// In the other formats, standard output holds only rows.
fn announce(context: &Context, text: &str) -> Result<()> {
    let text = format!("{}\n", printable(text));
    if context.console.format != Format::Table {
        console::tell(&text);
        return Ok(());
    }
    console::unless_closed(context.console.print(&text))
}

fn parquet_files(engine: &Engine, run: Option<&RunId>) -> Result<Files> {
    let file = |view: &crate::engine::Relation| {
        let all = format!("SELECT * FROM \"{}\"", view.name);
        let mut filter = String::new();
        if let Some(run) = run {
            let columns = render::Page::read(engine.query(&format!("DESCRIBE {all}"), &[])?)?;
            if columns.rows.iter().any(|row| row[0].to_text() == "run_id") {
                filter = format!(" WHERE run_id = {}", quote(run.as_str()));
            }
        }
        Ok((format!("{}.parquet", view.name), render::parquet(engine.query(&(all + &filter), &[])?, view)?))
    };
    engine.library().relations().iter().filter(|relation| relation.kind == "view").map(file).collect()
}

fn html(context: &Context, engine: &Engine, run: &RunId, arguments: &Arguments) -> Result<()> {
    if arguments.inferences.as_ref().is_some_and(|range| range.start() != range.end()) {
        return Err(Error::new("an html export shows one inference on its timeline")
            .help("give --inferences one number, or export a range with `vaisql export perfetto`"));
    }
    let inference = arguments.inferences.as_ref().map(|range| range.start().to_string());
    let parameters = [("base", arguments.base.clone()), ("inference", inference)];
    let parameters = parameters.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
    let document = pages::export(engine, run, &parameters)?;
    outputs::write_one(&arguments.out, arguments.force, |out| {
        out.write_all(document.as_bytes()).or_cannot("write", &arguments.out)
    })?;
    announce(context, &format!("Wrote the pages of {run} to {}", arguments.out.display()))
}

fn perfetto(context: &Context, engine: &Engine, run: &RunId, arguments: &Arguments) -> Result<()> {
    let range = arguments
        .inferences
        .as_ref()
        .map(|range| format!(" AND inference BETWEEN {} AND {}", range.start(), range.end()));
    let sql = format!(
        "SELECT process, track, name, kind, start_us, duration_us, inference, detail FROM trace_slices WHERE run_id = {}{}
         ORDER BY process, kind, track, start_us, duration_us DESC",
        quote(run.as_str()),
        range.unwrap_or_default()
    );
    let slices = outputs::write_one(&arguments.out, arguments.force, |out| {
        match render::chrome_trace(engine.query(&sql, &[run])?, out)? {
            0 if arguments.inferences.is_none() => Err(Error::new(format!("nothing in run {run} has a start time"))
                .help("averages and totals make no timeline; `vaisql export html` shows them")),
            0 => Err(Error::new(format!("run {run} has no such inferences"))
                .help(format!("`vaisql report inferences --run {run}` lists them"))),
            slices => Ok(slices),
        }
    })?;
    announce(
        context,
        &format!("Wrote {} to {}; open it at ui.perfetto.dev", count(slices, "slice"), arguments.out.display()),
    )
}
