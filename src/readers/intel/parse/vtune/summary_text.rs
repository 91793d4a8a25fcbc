//! VTune's default output: `Name: value` lines nested by indent, and tables whose columns are
//! marked by a line of dashes. It may have been pasted from a console, or hold only errors.

use std::ops::Range;

use super::{Cell, Export, Row, Table, grouping, said_by_vtune};
use crate::parse::{self, Damage, Head};

const FIRST_LINE: &str = "Elapsed Time:";
const FOOTER: &str = "If you want to skip";

pub(crate) fn recognise(head: &Head) -> bool {
    let lines: Vec<&str> = parse::lines(&head.text).collect();
    let starts = |start: &str| lines.iter().any(|line| line.trim_start().starts_with(start));
    let is_a_table = |pair: &[&str]| {
        spans(pair[1]).is_some() && pair[0].contains(" Time") && pair[0].split("  ").next().and_then(grouping).is_some()
    };
    (head.text.contains(FIRST_LINE)
        && (starts("Collection and Platform Info") || starts(FOOTER) || head.text.contains("Generating a report")))
        || lines.iter().any(|line| said_by_vtune(line).is_some() && line.starts_with(['v', 'a']))
        || lines.windows(2).take(5).any(is_a_table)
}

pub(crate) fn parse(text: &str) -> Result<Export, Damage> {
    let mut export = Export::default();
    let mut lines = Vec::new();
    for line in parse::lines(text) {
        // On a console, the first line follows the progress text.
        match line.find(FIRST_LINE).filter(|_| line.contains("Generating a report")) {
            Some(at) => lines.push(&line[at..]),
            None if export.keep_message(line) => {}
            None => lines.push(line.trim_end()),
        }
    }
    // The program's own output comes first.
    let first_table = || lines.iter().position(|line| spans(line).is_some()).map(|dashes| dashes.saturating_sub(1));
    let start = lines.iter().position(|line| line.trim_start().starts_with(FIRST_LINE)).or_else(first_table);
    let lines = lines[start.unwrap_or(lines.len())..].iter().take_while(|line| !line.trim_start().starts_with(FOOTER));
    let lines: Vec<&str> = lines.copied().filter(|line| !line.trim_start().starts_with('|')).collect();

    let (mut path, mut at) = (Vec::new(), 0);
    while let Some(line) = lines.get(at) {
        at += 1;
        if let Some(spans) = lines.get(at).and_then(|next| spans(next)) {
            let has_title = at >= 2 && export.scalars.last().is_some_and(|last| last.name == lines[at - 2].trim());
            let title = export.scalars.pop_if(|_| has_title).map(|title| title.name);
            let table = table(title, line, &spans, &lines[at + 1..])?;
            at += 1 + table.rows.len();
            export.tables.push(table);
        } else if !line.is_empty() {
            let (name, value) = line.split_once(": ").unwrap_or((line.trim_end_matches(':'), ""));
            export.add_scalar(&mut path, indent(line), name.trim(), Cell::with_unit(value));
        }
    }
    if export == Export::default() {
        Err(Damage::new("holds no metrics and no messages"))
    } else {
        Ok(export.finish_summary())
    }
}

/// It ends at the first line that does not fit, since the next section can follow at once.
fn table(title: Option<String>, header: &str, spans: &[Range<usize>], below: &[&str]) -> Result<Table, Damage> {
    let cut = |line: &str| -> Vec<String> {
        let chars: Vec<char> = line.chars().collect();
        spans.iter().map(|span| chars.iter().skip(span.start).take(span.len()).collect()).collect()
    };
    let fits = |line: &&&str| {
        let chars: Vec<char> = line.chars().collect();
        // Cells stand at least two spaces apart, and a sentence has no such gaps.
        let is_gap =
            |pair: &[Range<usize>]| chars.iter().skip(pair[0].end).take(pair[1].start - pair[0].end).all(|c| *c == ' ');
        indent(line) >= spans[0].start && chars.len() > spans[1].start && spans.windows(2).all(is_gap)
    };
    let mut table =
        Table { title, columns: cut(header).iter().map(|name| name.trim().to_owned()).collect(), rows: Vec::new() };
    for cells in below.iter().take_while(fits).map(|line| cut(line)) {
        table
            .rows
            .push(Row { depth: indent(&cells[0]), cells: cells.iter().map(|cell| Cell::with_unit(cell)).collect() });
        table.check_size()?;
    }
    Ok(table)
}

/// Where each run of dashes lies, if the line is two or more such runs.
fn spans(line: &str) -> Option<Vec<Range<usize>>> {
    let line = line.trim_end();
    line.bytes().all(|byte| b"- ".contains(&byte)).then_some(())?;
    let (mut spans, mut at) = (Vec::new(), 0);
    for run in line.as_bytes().chunk_by(|a, b| a == b) {
        spans.extend((run[0] == b'-').then_some(at..at + run.len()));
        at += run.len();
    }
    (2..=1000).contains(&spans.len()).then_some(spans)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
