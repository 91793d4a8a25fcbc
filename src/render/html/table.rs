//! Rows as a table, as headline numbers, or as notes.

use maud::{Markup, html};

use super::{Link, cell, prose};
use crate::engine::Value;
use crate::render::{Look, Page, cells, printable};
use crate::wording::thousands;

/// A browser grows slow with more.
const MOST_ROWS: usize = 5000;
/// Fewer rows than this need no search box.
const SEARCH_FROM: usize = 4;
/// The columns that name a row. The first that a table has carries its link.
const NAMES: [&str; 3] = ["layer", "node", "run_id"];

/// Each of `choices` is a field of the form around the table, and gets a column to pick one row by its name.
pub(crate) fn table(page: &Page, look: &Look, link: Link, choices: &[&str]) -> Markup {
    let rows = &page.rows[..page.rows.len().min(MOST_ROWS)];
    let columns = page.shown_columns(rows, look);
    let is_number: Vec<bool> =
        (0..page.columns.len()).map(|at| rows.iter().any(|row| row[at].as_f64().is_some())).collect();
    let is_long: Vec<bool> = (0..page.columns.len())
        .map(|at| rows.iter().any(|row| matches!(&row[at], Value::Text(text) if text.len() > 36)))
        .collect();
    let linked = NAMES.iter().find_map(|name| columns.iter().copied().find(|&at| page.columns[at] == *name));
    let most = look.bar.map(|bar| rows.iter().filter_map(|row| page.get(row, bar).as_f64()).fold(0.0, f64::max));
    html! {
        @if rows.len() >= SEARCH_FROM {
            div.tools { input type="search" placeholder="Search" autocomplete="off" aria-label="Search the table"; output {} }
        }
        div.scroll {
            table {
                thead { tr {
                    @for choice in choices { th { (choice) } }
                    @for &at in &columns {
                        @let name = &page.columns[at];
                        th.number[is_number[at]] data-column=(name) {
                            button type="button" { @if look.is_report { (cells::heading(name)) } @else { (printable(name)) } }
                        }
                    }
                } }
                tbody {
                    @for row in rows { tr {
                        @for choice in choices {
                            @let name = linked.map(|at| row[at].to_text()).unwrap_or_default();
                            td.pick { input type="radio" name=(choice) value=(name) required aria-label=(format!("{name} as the {choice}")); }
                        }
                        @for &at in &columns {
                            @let (name, value) = (&page.columns[at], &row[at]);
                            @let text = if look.is_report { cell(name, value) } else { in_lines(value) };
                            @let share = most.zip(value.as_f64()).filter(|_| look.bar == Some(name));
                            td.number[is_number[at]].null[*value == Value::Null].bar[share.is_some()].long[is_long[at]].lines[text.contains('\n')]
                                data-value=[value.as_f64()]
                                data-verdict=[(name == "verdict").then_some(&text)]
                                style=[share.map(|(most, own)| format!("--bar:{:.0}%", 100.0 * own / most.max(f64::MIN_POSITIVE)))] {
                                @match link(page, row).filter(|_| linked == Some(at)) {
                                    Some(address) => a href=(address) { (text) },
                                    None => (text),
                                }
                            }
                        }
                    } }
                }
            }
        }
        @if rows.len() < page.rows.len() {
            p.footnote { "The first " (thousands(rows.len() as i128)) " of " (thousands(page.rows.len() as i128)) " rows. Search and sorting see only these; the SQL has them all." }
        }
    }
}

/// A page has room for a text's own lines, as of a plan.
fn in_lines(value: &Value) -> String {
    match value {
        Value::Text(text) => Vec::from_iter(text.split('\n').map(printable)).join("\n"),
        other => cells::plain(other),
    }
}

/// The chosen columns of each row in large type, with their labels. What was not measured is left out.
pub(crate) fn tiles(page: &Page, columns: &[(&str, &str)]) -> Markup {
    html! {
        @for row in &page.rows {
            dl.tiles {
                @for (column, label) in columns.iter().filter(|(column, _)| *page.get(row, column) != Value::Null) {
                    div { dt { (label) } dd data-column=(column) data-value=[page.get(row, column).as_f64()] { (cell(column, page.get(row, column))) } }
                }
            }
        }
    }
}

/// The chosen columns of the first row as lines of small print.
pub(crate) fn facts(page: &Page, columns: &[(&str, &str)]) -> Markup {
    html! {
        @for row in page.rows.iter().take(1) {
            @for (column, label) in columns.iter().filter(|(column, _)| *page.get(row, column) != Value::Null) {
                p.footnote { (label) ": " (cell(column, page.get(row, column))) }
            }
        }
    }
}

/// Rows of a severity, some labels, a statement and a remedy. A `layer` carries the link.
pub(crate) fn notes(page: &Page, look: &Look, link: Link) -> Markup {
    let columns = page.shown_columns(&page.rows, look);
    let [severity, labels @ .., statement, remedy] = columns.as_slice() else { return html! {} };
    html! {
        ul.notes {
            @for row in &page.rows {
                li data-severity=(row[*severity].to_text()) {
                    header {
                        span.badge { (row[*severity].to_text()) }
                        @for &at in labels.iter().filter(|&&at| row[at] != Value::Null) {
                            @let (name, text) = (page.columns[at].as_str(), cell(&page.columns[at], &row[at]));
                            @match (name, link(page, row)) {
                                ("layer", Some(address)) => a href=(address) { (text) },
                                ("code", _) => strong { (text) },
                                ("impact_us", _) => span.stake { (text) " at stake" },
                                _ => span { (text) },
                            }
                        }
                    }
                    p { (printable(&row[*statement].to_text())) }
                    p.help { (prose(&row[*remedy].to_text())) }
                }
            }
        }
    }
}
