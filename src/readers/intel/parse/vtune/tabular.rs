//! `vtune -report hotspots|hw-events|top-down -format csv`, with any delimiter.

use super::{COUNT_COLUMNS, Cell, Export, Row, TIME_COLUMNS, Table, delimiter_of, grouping};
use crate::note::Note;
use crate::parse::{self, Damage, Head, delimited};
use crate::wording::count;

/// Only VTune names a column so.
const FAMILIES: [&str; 6] =
    ["Hardware Event Count:", "Computing Task:", "CPU Time:", "Task Time:", "XVE Array:", "EU Array:"];

pub(crate) fn recognise(head: &Head) -> bool {
    let lines = parse::lines(&head.text).take_while(|line| !line.contains('\0')).filter(|line| !line.trim().is_empty());
    let lines: Vec<&str> = lines.filter(|line| super::said_by_vtune(line).is_none()).take(10).collect();
    if lines.is_empty() { head.text.starts_with("war:") } else { lines.iter().any(|line| header(line).is_some()) }
}

/// The delimiter and the columns, if this is a header.
fn header(line: &str) -> Option<(u8, Vec<String>)> {
    let lower = line.to_lowercase();
    ["time", "count"].iter().any(|word| lower.contains(word)).then_some(())?;
    let delimiter = delimiter_of(line.trim_start())?;
    let mut columns = delimited::cells(line, delimiter);
    while columns.pop_if(|last| last.is_empty()).is_some() {}
    for column in &mut columns {
        let known = TIME_COLUMNS.into_iter().chain(COUNT_COLUMNS).find(|known| known.eq_ignore_ascii_case(column));
        *column = known.or_else(|| grouping(column)).map_or_else(|| std::mem::take(column), str::to_owned);
    }
    let is_telling = |column: &String| FAMILIES.iter().any(|family| column.starts_with(family));
    let is_time = |column: &String| TIME_COLUMNS.contains(&column.as_str());
    let has_grouping = columns.iter().any(|column| grouping(column).is_some());
    (columns.iter().skip(1).any(is_telling) || (has_grouping && columns.iter().any(is_time)))
        .then_some((delimiter, columns))
}

pub(crate) fn parse(text: &str) -> Result<Export, Damage> {
    let mut export = Export::default();
    let lines: Vec<&str> = parse::lines(text).filter(|line| !export.keep_message(line)).collect();
    let Some((first, (delimiter, columns))) = lines.iter().enumerate().find_map(|(at, line)| Some((at, header(line)?)))
    else {
        let said = export.messages.last().map(|message| format!("; VTune said: {}", message.text));
        let message = format!("it ends before any header, so it has no rows{}", said.unwrap_or_default());
        export.notes.push(Note::warning("report_empty", message, "export it again, with no -column or -filter option"));
        return Ok(export);
    };
    // A call tree indents its rows outside their quotes, so the indent is made a cell of its own.
    let with_depth = |line: &&str| {
        let row = line.trim_start_matches(' ');
        format!("{}{}{row}\n", line.len() - row.len(), delimiter as char)
    };
    let body: String = lines[first + 1..].iter().filter(|line| **line != lines[first]).map(with_depth).collect();
    let (mut table, mut unreadable) = (Table { columns, ..Table::default() }, 0);
    let is_tree = table.columns[0] == "Function Stack";
    for record in delimited::rows(&body, delimiter).filter(|record| record.iter().skip(1).any(|cell| !cell.is_empty()))
    {
        let width = table.columns.len();
        if record.len() <= width || record.iter().skip(width + 1).any(|cell| !cell.is_empty()) {
            unreadable += usize::from(!record[1].starts_with('#'));
            continue;
        }
        let depth = record[0].parse().ok().filter(|_| is_tree).unwrap_or(0);
        table.rows.push(Row { depth, cells: record.iter().skip(1).take(width).map(Cell::plain).collect() });
        table.check_size()?;
    }
    put_grouping_first(&mut table);
    read_grouped_digits(&mut table);
    if unreadable > 0 {
        let message = format!("left out {} with more or fewer cells than the header", count(unreadable, "row"));
        export.notes.push(Note::error("records_unreadable", message, "export the report again, with -report-output"));
    }
    export.tables.push(table);
    Ok(export)
}

/// Someone may have moved the columns about. `Module` and `Source File` are groupings, but beside a
/// function they are its home.
fn put_grouping_first(table: &mut Table) {
    let groupings = || table.columns.iter().enumerate().filter(|(_, column)| grouping(column).is_some());
    let first = groupings().next().filter(|(_, column)| !["Module", "Source File"].contains(&column.as_str()));
    let function = || groupings().find(|(_, column)| super::unit_of(column).is_some());
    if let Some((at, _)) = first.or_else(function).or_else(|| groupings().next()) {
        table.columns[..=at].rotate_right(1);
        table.rows.iter_mut().for_each(|row| row.cells[..=at].rotate_right(1));
    }
}

/// A spreadsheet may have grouped the digits. `2,047` alone is ambiguous, so the table's other numbers decide.
fn read_grouped_digits(table: &mut Table) {
    let cells = || table.rows.iter().flat_map(|row| &row.cells[1..]);
    let is_used = |mark: &char| cells().any(|cell| delimited::has_decimal_mark(&cell.text, *mark));
    let [mark] = Vec::from_iter(['.', ','].into_iter().filter(is_used))[..] else { return };
    for cell in table.rows.iter_mut().flat_map(|row| &mut row.cells[1..]) {
        cell.number = delimited::grouped(&cell.text, mark).or(cell.number);
    }
}
