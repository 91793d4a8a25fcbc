//! VTune's exports and result folder. Every cell is kept, and a table that divides up some time also
//! becomes a timeline whose layers are its functions, kernels or tasks.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::parse::vtune::{Cell, Export, Table, result_folder, summary_csv, summary_text, tabular};
use super::tables::{VtuneEntryRow, VtuneMessageRow, VtuneMetricRow, VtuneTableRow};
use super::{VTUNE_COLLECTION, VTUNE_CONTEXT, VTUNE_LOG, VTUNE_REPORT, VTUNE_RESULT, VTUNE_SUMMARY_CSV, VTUNE_TEXT};
use crate::error::Result;
use crate::model::{Basis, Layer, Reported, Timeline, TimelineKind, UniqueNames};
use crate::note::Note;
use crate::parse::Damage;
use crate::parse::time::Latency;
use crate::readers::{Format, Input, Outline, Source};
use crate::table::Tables;

pub(super) const RESULT_FOLDER: [Format; 4] = [VTUNE_RESULT, VTUNE_COLLECTION, VTUNE_CONTEXT, VTUNE_LOG];

type Parser = fn(&str) -> Result<Export, Damage>;

/// A full report comes before a summary's top few, so that it gets the plain name of its timeline.
pub(super) const EXPORTS: [(Format, Parser); 3] =
    [(VTUNE_REPORT, tabular::parse), (VTUNE_SUMMARY_CSV, summary_csv::parse), (VTUNE_TEXT, summary_text::parse)];

/// It has counters, and the time in which nothing was running.
const NO_TASK: &str = "[Outside any task]";

pub(super) fn read<'a>(input: &mut Input<'a>, outline: &mut Outline<'a>) {
    let parsers = EXPORTS.into_iter().chain(RESULT_FOLDER.map(|format| (format, result_folder::parse as Parser)));
    let mut files: Vec<_> = parsers.flat_map(|(format, parse)| input.parse_all(format, parse)).collect();
    // A console that holds only an error is worth a run, for its finding.
    let is_telling =
        |(source, export): &(&Source, Export)| source.format != Some(VTUNE_REPORT) || !export.tables.is_empty();
    input.has_measurements |= files.iter().any(is_telling);
    if files.iter().any(is_telling)
        && files.iter().all(|(_, export)| export.tables.is_empty() && export.elapsed_ns().is_none())
    {
        let message =
            "VTune's settings and messages were read; its measurements lie in files whose layout is not public";
        input.notes.push(Note::warning("export_needed", message, super::VTUNE_EXPORT));
    }
    // By table, in order.
    let mut positions = Vec::new();
    for (source, export) in &mut files {
        input.note_all(source, export.tables.iter_mut().filter_map(Table::settle_times));
        for table in &export.tables {
            positions
                .push(timeline_of(source, table, export.elapsed_ns()).map(|timeline| outline.add(timeline, input)));
        }
        outline.facts.captured_at = outline.facts.captured_at.or(export.started_at);
        outline.facts.add_properties("header", std::mem::take(&mut export.properties));
        input.note_all(source, export.notes.drain(..));
    }
    outline.write_later(move |timelines, _, out| {
        write(&files, positions.iter().map(|at| at.map(|at| timelines[at].name.as_str())), out)
    });
}

fn write<'t>(
    files: &[(&Source, Export)],
    mut timelines: impl Iterator<Item = Option<&'t str>>,
    out: &mut Tables,
) -> Result<()> {
    let mut ids = Ids::default();
    for (source, export) in files {
        for (table, timeline) in export.tables.iter().zip(&mut timelines) {
            write_table(out, source, table, timeline, &mut ids)?;
        }
        let file = &source.path;
        for scalar in &export.scalars {
            let name = Some(scalar.parents.as_str()).filter(|parents| !parents.is_empty());
            out.push(&metric(file, None, name, &scalar.name, &scalar.value))?;
        }
        for (ordinal, said) in (0..).zip(&export.messages) {
            out.push(&VtuneMessageRow {
                file,
                ordinal,
                stage: said.stage.as_deref(),
                severity_code: said.severity,
                message: &said.text,
            })?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Ids {
    table: i32,
    row: i32,
}

/// Rows of one name and module are one layer: a call tree lists a function under each caller.
fn timeline_of(source: &Source, table: &Table, elapsed_ns: Option<i64>) -> Option<Timeline> {
    let mut times = IndexMap::<_, i64>::new();
    for row in table.rows.iter().filter(|row| row.cells[0].text != NO_TASK) {
        let is_root = table.columns[0] == "Function Stack" && row.depth == 0 && row.cells[0].text == "Total";
        if let Some(ns) = table.time_ns(row).filter(|_| !is_root) {
            let sum = times.entry((&row.cells[0].text, table.module(row))).or_default();
            *sum = sum.saturating_add(ns);
        }
    }
    let kind = table.unit().filter(|_| !times.is_empty())?;
    let device = if kind == TimelineKind::Api { "CPU".to_owned() } else { kind.as_str().to_uppercase() };
    let layer =
        |name: &String| Layer { name: name.clone(), is_named: true, device: Some(device.clone()), ..Layer::default() };
    let (layers, times) = times.into_iter().map(|((name, _), ns)| (layer(name), Some(ns))).unzip();
    let latency = Latency { elapsed_ns, ..Latency::default() };
    let reported = Some(Reported { basis: Basis::Total, times, latency, device: Some(device), error: None });
    Some(Timeline { kind, flow: "vtune", file: source.path.clone(), layers, reported, ..Timeline::default() })
}

fn write_table(out: &mut Tables, source: &Source, table: &Table, timeline: Option<&str>, ids: &mut Ids) -> Result<()> {
    let (file, table_id) = (&source.path, ids.table);
    ids.table += 1;
    out.push(&VtuneTableRow {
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
        out.push(&VtuneEntryRow { table_id, row_id, name, depth: row.depth as i32, module, total_ns, calls })?;
        for (at, column) in &metrics {
            out.push(&metric(file, Some(row_id), Some(name), column, &row.cells[*at]))?;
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
