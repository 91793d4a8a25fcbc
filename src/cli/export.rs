//! `vaisql export`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

use super::{Context, Status, console};
use crate::api::export::{Export, Kind};
use crate::error::{ONLY_A_STORE_IS_REMOTE, Result, scheme_of};
use crate::render::{Format, printable};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What to write
    kind: Kind,
    /// The file to write; for vaiprofile and parquet, the folder
    #[arg(long, value_name = "PATH", value_parser = local_path())]
    out: PathBuf,
    /// The run's name, or a selector [default: latest; for parquet and sqlite, all runs]
    #[arg(long, value_name = "RUN")]
    run: Option<String>,
    /// For html: a run to compare with. `previous` is the one before this run
    #[arg(long, value_name = "RUN")]
    base: Option<String>,
    /// For html: the heading of the first page [default: the model's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// For html: your own words, under that heading
    #[arg(long, value_name = "TEXT")]
    comment: Option<String>,
    /// For superset: the database, as SQLAlchemy names it, such as sqlite:////data/vaisql.db [default: the port 5433 of this machine]
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// For perfetto, one inference or a range, such as 3 or 1-5 [default: all]. For html, the one on the timeline
    /// [default: a typical one]
    #[arg(long, value_name = "RANGE", value_parser = parse_range)]
    inferences: Option<RangeInclusive<u32>>,
    /// Replace files that vaisql did not write, or that have been edited
    #[arg(long)]
    force: bool,
}

fn parse_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or("give a number or a range, such as 3 or 1-5")
}

pub(super) fn run(
    context: &Context,
    Arguments { kind, out, run, base, title, comment, url, inferences, force }: Arguments,
) -> Result<Status> {
    announce(context, &context.store.export(&Export { kind, out, run, base, title, comment, url, inferences, force })?)
        .map(|()| Status::Done)
}

/// In the other formats, standard output holds only rows.
pub(super) fn announce(context: &Context, text: &str) -> Result<()> {
    let text = format!("{}\n", printable(text));
    if context.console.format != Format::Table {
        console::tell(&text);
        return Ok(());
    }
    console::unless_closed(context.console.print(&text))
}

/// `s3://lab/x` would otherwise make a folder named `s3:`.
pub(super) fn local_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new()
        .try_map(|path| if scheme_of(&path).is_some() { Err(ONLY_A_STORE_IS_REMOTE) } else { Ok(path) })
}
