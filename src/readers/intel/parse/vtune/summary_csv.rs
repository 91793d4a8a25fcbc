//! `vtune -report summary -format csv`. Each row starts with its level, and a table is a title with
//! no value, a header and rows.

use super::{Cell, Export, Row, Table, delimiter_of, grouping};
use crate::parse::{self, Damage, Head, delimited};

pub(crate) fn recognise(head: &Head) -> bool {
    parse::lines(&head.text).take(40).any(|line| Layout::of(line).is_some())
}

/// Someone may have moved the columns about, or added one. A table's further columns have no heading.
struct Layout {
    delimiter: u8,
    /// Where the level, the name and the value lie, and then the cells that have no heading.
    places: Vec<usize>,
    width: usize,
}

impl Layout {
    fn of(line: &str) -> Option<Self> {
        (line.len() < 200 && delimited::heading(line).contains("hierarchylevel")).then_some(())?;
        let delimiter = delimiter_of(line.trim_start())?;
        let headings = Vec::from_iter(line.split(delimiter as char).map(delimited::heading));
        let named =
            ["hierarchylevel", "metricname", "metricvalue"].map(|name| headings.iter().position(|it| it == name));
        let mut places: Vec<usize> = named.into_iter().collect::<Option<_>>()?;
        let mut unnamed = Vec::from_iter((0..headings.len()).filter(|&at| headings[at].is_empty()));
        unnamed.sort_by_key(|at| at.abs_diff(places[2]));
        places.extend(unnamed);
        Some(Self { delimiter, places, width: headings.len() })
    }
}

pub(crate) fn parse(text: &str) -> Result<Export, Damage> {
    let mut export = Export::default();
    let lines: Vec<&str> = parse::lines(text)
        .filter(|line| !export.keep_message(line))
        .skip_while(|line| Layout::of(line).is_none())
        .collect();
    let layout = lines.first().and_then(|header| Layout::of(header));
    let Layout { delimiter, places, width } =
        layout.ok_or_else(|| Damage::new("has no header row with `Hierarchy Level`"))?;
    let (mut path, mut open) = (Vec::new(), None::<(usize, Table)>);
    for record in delimited::rows(&lines[1..].join("\n"), delimiter) {
        let Some(level) = record.get(places[0]).and_then(delimited::decimal) else { continue };
        let level = level as usize;
        let cells: Vec<&str> =
            places[1..].iter().filter_map(|&at| record.get(at)).chain(record.iter().skip(width)).collect();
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
