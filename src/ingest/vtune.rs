//! VTune's exports and result folder. Every cell is kept, and a table that divides up some time also
//! becomes a timeline whose layers are its functions, kernels or tasks.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::builder::RunBuilder;
use super::sources::Source;
use super::timeline::{Averages, Basis, Layer};
use super::unique::UniqueNames;
use crate::error::Result;
use crate::formats::time::Latency;
use crate::formats::vtune::{Cell, Export, Table, result_folder, summary_csv, summary_text, tabular};
use crate::formats::{Damage, Format, declined};
use crate::note::Note;
use crate::schema::{VtuneEntryRow, VtuneMessageRow, VtuneMetricRow, VtuneTableRow};

pub(super) const RESULT_FOLDER: [Format; 4] =
    [Format::VtuneResult, Format::VtuneCollection, Format::VtuneContext, Format::VtuneLog];

type Parser = fn(&str) -> Result<Export, Damage>;

/// A full report comes before a summary's top few, so that it gets the plain name of its timeline.
pub(super) const EXPORTS: [(Format, Parser); 3] = [
    (Format::VtuneReport, tabular::parse),
    (Format::VtuneSummaryCsv, summary_csv::parse),
    (Format::VtuneText, summary_text::parse),
];

/// It has counters, and the time in which nothing was running.
const NO_TASK: &str = "[Outside any task]";

pub(super) fn read(run: &mut RunBuilder) -> Result<()> {
    let parsers = EXPORTS.into_iter().chain(RESULT_FOLDER.map(|format| (format, result_folder::parse as Parser)));
    let files: Vec<_> = parsers.flat_map(|(format, parse)| run.parse_all(format, parse)).collect();
    // A console that holds only an error is worth a run, for its finding.
    let is_telling =
        |(source, export): &(&Source, Export)| source.format != Some(Format::VtuneReport) || !export.tables.is_empty();
    run.has_measurements |= files.iter().any(is_telling);
    if files.iter().any(is_telling)
        && files.iter().all(|(_, export)| export.tables.is_empty() && export.elapsed_ns().is_none())
    {
        let message =
            "VTune's settings and messages were read; its measurements lie in files whose layout is not public";
        run.notes.push(Note::warning("export_needed", message, declined::VTUNE_EXPORT));
    }
    let mut ids = Ids::default();
    for (source, mut export) in files {
        run.note_all(source, export.tables.iter_mut().filter_map(Table::settle_times));
        let elapsed_ns = export.elapsed_ns();
        for table in &export.tables {
            let timeline = write_timeline(run, source, table, elapsed_ns)?;
            write_table(run, source, table, timeline.as_deref(), &mut ids)?;
        }
        let file = &source.path;
        for scalar in &export.scalars {
            let name = Some(scalar.parents.as_str()).filter(|parents| !parents.is_empty());
            run.out.push(&metric(file, None, name, &scalar.name, &scalar.value))?;
        }
        for (ordinal, said) in (0..).zip(&export.messages) {
            run.out.push(&VtuneMessageRow {
                file,
                ordinal,
                stage: said.stage.as_deref(),
                severity_code: said.severity,
                message: &said.text,
            })?;
        }
        run.captured_at = run.captured_at.or(export.started_at);
        run.add_properties("header", export.properties);
        run.note_all(source, export.notes);
    }
    Ok(())
}

#[derive(Default)]
struct Ids {
    table: i32,
    row: i32,
}

/// Rows of one name and module are one layer: a call tree lists a function under each caller.
fn write_timeline(
    run: &mut RunBuilder,
    source: &Source,
    table: &Table,
    elapsed_ns: Option<i64>,
) -> Result<Option<String>> {
    let mut times = IndexMap::<_, i64>::new();
    for row in table.rows.iter().filter(|row| row.cells[0].text != NO_TASK) {
        let is_root = table.columns[0] == "Function Stack" && row.depth == 0 && row.cells[0].text == "Total";
        if let Some(ns) = table.time_ns(row).filter(|_| !is_root) {
            let sum = times.entry((&row.cells[0].text, table.module(row))).or_default();
            *sum = sum.saturating_add(ns);
        }
    }
    let Some(kind) = table.unit().filter(|_| !times.is_empty()) else { return Ok(None) };
    let device = if kind == "api" { "CPU".to_owned() } else { kind.to_uppercase() };
    let layer =
        |name: &String| Layer { name: name.clone(), is_named: true, device: Some(device.clone()), ..Layer::default() };
    let averages = Averages {
        kind,
        flow: "vtune",
        file: &source.path,
        basis: Basis::Total,
        layers: times.into_iter().map(|((name, _), ns)| (layer(name), Some(ns))).collect(),
        latency: Latency { elapsed_ns, ..Latency::default() },
        device: Some(&device),
        error: None,
    };
    Ok(Some(averages.write(run)?.name))
}

fn write_table(
    run: &mut RunBuilder,
    source: &Source,
    table: &Table,
    timeline: Option<&str>,
    ids: &mut Ids,
) -> Result<()> {
    let (file, table_id) = (&source.path, ids.table);
    ids.table += 1;
    run.out.push(&VtuneTableRow {
        table_id,
        file,
        title: table.title.as_deref(),
        grouped_by: &table.columns[0],
        timeline,
        column_count: table.columns.len() as i32,
        row_count: table.rows.len() as i32,
    })?;
    let metrics = distinct_columns(table);
    for row in &table.rows {
        let (row_id, name) = (ids.row, row.cells[0].text.as_str());
        ids.row += 1;
        let (module, total_ns, calls) = (table.module(row), table.time_ns(row), table.calls(row));
        run.out.push(&VtuneEntryRow { table_id, row_id, name, depth: row.depth as i32, module, total_ns, calls })?;
        for (at, column) in &metrics {
            run.out.push(&metric(file, Some(row_id), Some(name), column, &row.cells[*at]))?;
        }
    }
    Ok(())
}

/// A column that repeats an earlier one would double its sum. One that repeats only the name gets `#2`.
fn distinct_columns(table: &Table) -> Vec<(usize, String)> {
    let (mut firsts, mut names) = (HashMap::<&str, usize>::new(), UniqueNames::default());
    let distinct = |(at, name): (usize, _)| {
        let first = *firsts.entry(name).or_insert(at);
        let is_repeat = first != at && table.rows.iter().all(|row| row.cells[first] == row.cells[at]);
        (!is_repeat).then(|| (at, names.take(name)))
    };
    table.columns.iter().map(String::as_str).enumerate().skip(1).filter_map(distinct).collect()
}

fn metric<'a>(
    file: &'a str,
    row_id: Option<i32>,
    name: Option<&'a str>,
    metric: &'a str,
    cell: &'a Cell,
) -> VtuneMetricRow<'a> {
    VtuneMetricRow {
        file,
        row_id,
        name,
        metric,
        value: cell.number,
        text: Some(cell.text.as_str()).filter(|text| !text.is_empty()),
    }
}
