//! `vtune -report summary -format csv`. Each row starts with its level, and a table is a title with
//! no value, a header and rows.

use super::{Cell, Export, Row, Table, delimiter_of, grouping};
use crate::formats::{Damage, Head, delimited};

pub(in crate::formats) fn recognise(head: &Head) -> bool {
    head.text.lines().take(40).any(is_header)
}

fn is_header(line: &str) -> bool {
    line.len() < 200 && delimited::heading(line) == "hierarchylevelmetricnamemetricvalue"
}

pub(crate) fn parse(text: &str) -> Result<Export, Damage> {
    let mut export = Export::default();
    let lines: Vec<&str> =
        text.lines().filter(|line| !export.keep_message(line)).skip_while(|line| !is_header(line)).collect();
    let delimiter = lines.first().and_then(|header| delimiter_of(header.trim_start()));
    let delimiter = delimiter.ok_or_else(|| Damage::new("has no header row that begins `Hierarchy Level`"))?;
    let (mut path, mut open) = (Vec::new(), None::<(usize, Table)>);
    for record in delimited::rows(&lines[1..].join("\n"), delimiter) {
        let Ok(level) = record[0].parse::<usize>() else { continue };
        let cells: Vec<&str> = record.iter().skip(1).collect();
        let width = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let row = |width| Row { depth: 0, cells: cells.iter().take(width).copied().map(Cell::plain).collect() };
        match &mut open {
            _ if width == 0 => continue,
            // A scalar has the width of a table of two columns, whose cells are all numbers.
            Some((own, table))
                if *own == level
                    && cells.len() >= table.columns.len()
                    && width <= table.columns.len()
                    && (width > 2 || (width == 2 && delimited::decimal(cells[1]).is_some())) =>
            {
                table.rows.push(row(table.columns.len()));
                table.check_size()?;
                continue;
            }
            _ => export.tables.extend(open.take().map(|(_, table)| table)),
        }
        let is_header = width > 2 || (width == 2 && (grouping(cells[0]).is_some() || cells[0] == "Device"));
        if let Some(title) = export.scalars.pop_if(|last| is_header && last.value.text.is_empty()) {
            let columns = cells[..width].iter().map(|cell| (*cell).to_owned()).collect();
            open = Some((level, Table { title: Some(title.name), columns, rows: Vec::new() }));
        } else {
            // A value may hold the delimiter.
            export.add_scalar(
                &mut path,
                level,
                cells[0],
                Cell::plain(&cells[1..width].join(&(delimiter as char).to_string())),
            );
        }
    }
    export.tables.extend(open.map(|(_, table)| table));
    if export.scalars.is_empty() {
        Err(Damage::new("has a header but no metrics"))
    } else {
        Ok(export.finish_summary())
    }
}
