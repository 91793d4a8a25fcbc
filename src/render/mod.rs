//! Result rows as text, pages and files. Every number comes from a query; this only chooses how it looks.

mod cells;
mod delimited;
mod document;
mod grid;
#[cfg(feature = "web")]
pub(crate) mod html;
mod json;
mod names;
mod page;
#[cfg(feature = "web")]
pub(crate) mod pages;
mod parquet_file;
mod problem;
mod sqlite_file;
mod text;
mod trace_json;
mod verdict;
mod workbook;

use std::io::Write;

pub(crate) use cells::{friendly, unpadded};
#[cfg(feature = "postgres")]
pub(crate) use delimited::csv_text;
pub(crate) use document::{Block, Document};
pub(crate) use page::{Look, Page};
pub(crate) use parquet_file::parquet;
pub(crate) use problem::problem;
pub(crate) use sqlite_file::SqliteFile;
pub(crate) use text::{BOLD, DIM, printable, severity_style, wrap};
pub(crate) use trace_json::chrome_trace;
pub(crate) use verdict::{grounds, headlines, verdict};
pub(crate) use workbook::{Bars, Sheet, workbook};

use crate::engine::Rows;
use crate::error::{Error, Result};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    #[default]
    Table,
    Csv,
    Json,
    Ndjson,
    Markdown,
    /// A line for each value, for rows that are too wide
    Line,
    /// An Excel workbook, to be sent to a file
    Xlsx,
}

/// Where the text is going.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Target {
    pub(crate) format: Format,
    /// Columns available, if the width is limited.
    pub(crate) width: Option<usize>,
    pub(crate) is_terminal: bool,
}

impl Format {
    /// Such a format may round numbers, and add titles and further sections.
    pub(crate) fn is_for_people(self) -> bool {
        matches!(self, Self::Table | Self::Markdown)
    }
}

/// A whole CSV file.
pub(crate) fn csv(rows: Rows) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    delimited::write(rows, false, &mut bytes).map(|()| bytes)
}

/// The table format holds ANSI styles, which the output stream strips where they are not wanted.
pub(crate) fn write(rows: Rows, look: &Look, target: Target, out: &mut dyn Write) -> Result<()> {
    match target.format {
        Format::Csv => delimited::write(rows, target.is_terminal, out),
        Format::Json => {
            json::write::<arrow::json::writer::JsonArray>(rows, out).and_then(|()| writeln!(out).map_err(Error::output))
        }
        Format::Ndjson => json::write::<arrow::json::writer::LineDelimited>(rows, out),
        Format::Xlsx if target.is_terminal => Err(Error::new("a workbook cannot be shown in a terminal")
            .help("add `> FILE.xlsx`, or in the shell use `.output FILE.xlsx`")),
        Format::Xlsx => {
            let page = Page::read_first(rows, workbook::MOST_ROWS + 1)?;
            out.write_all(&workbook(&[Sheet { title: "Result", page, chart: None }])?).map_err(Error::output)
        }
        Format::Line => by_line(rows, out),
        Format::Table | Format::Markdown => out
            .write_all(Page::read_first(rows, look.rows.unwrap_or(usize::MAX))?.draw(look, target).as_bytes())
            .map_err(Error::output),
    }
}

fn by_line(rows: Rows, out: &mut dyn Write) -> Result<()> {
    let names = Vec::from_iter(rows.column_names().iter().map(|name| printable(name).into_owned()));
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    rows.values().enumerate().try_for_each(|(at, row)| {
        let lines =
            names.iter().zip(row?).map(|(name, value)| format!("{name:>width$} = {}\n", cells::plain(&value).trim()));
        write!(out, "{}{}", if at > 0 { "\n" } else { "" }, String::from_iter(lines)).map_err(Error::output)
    })
}
