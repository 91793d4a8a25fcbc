//! What the terminal shows, as HTML within another's page. It has no script, and takes that page's colours.

use maud::{Markup, PreEscaped, html};

use super::prose;
use crate::render::grid::{Column, Grid};
use crate::render::page::Layout;
use crate::render::{Block, Document, printable};

const STYLES: &str = "\
    div.vaisql p { margin: .4em 0 } \
    div.vaisql table { margin: .4em 0; border-collapse: collapse; table-layout: auto; font-variant-numeric: tabular-nums } \
    div.vaisql table th, div.vaisql table td { padding: .25em .6em; text-align: left; overflow-wrap: break-word } \
    div.vaisql table .number { text-align: right; white-space: pre } \
    div.vaisql table .bar { color: #3b82d6; font-family: monospace; white-space: pre } \
    div.vaisql .dim { opacity: .7 } \
    div.vaisql .error { color: #d64545 } div.vaisql .warning { color: #c77c11 } div.vaisql .info { color: #3b82d6 }";

/// The classes keep a notebook from taking `$` for the start of a formula.
pub(crate) fn fragment(document: &Document) -> Markup {
    html! { div.vaisql.tex2jax_ignore.mathjax_ignore { style { (PreEscaped(STYLES)) } @for it in &document.0 { (block(it)) } } }
}

fn block(it: &Block) -> Markup {
    html! {
        @match it {
            Block::Title(text) => h4 { (printable(text)) },
            Block::Lead(text) => p { strong { (printable(text)) } },
            Block::Paragraph(text) => p { (prose(text)) },
            Block::Footnote(text) => p.dim { (prose(text)) },
            Block::Labelled(label, text) => p { (label) (printable(text)) },
            Block::Styled(text) => @if !text.trim().is_empty() { pre { (anstream::adapter::strip_str(text)) } },
            Block::Outcome(words, _, rest) => p { strong { (words) } (printable(rest)) },
            Block::Aside(inner) => (block(inner)),
            Block::Table(page, look) => @for grid in page.grids(look, false) {
                @if let Some(name) = &grid.name { p { strong { (name) } } }
                @if look.layout == Layout::Notes { (notes(&grid.columns)) } @else { (table(&grid)) }
                @if let Some(more) = &grid.more { p.dim { (more) } }
            },
        }
    }
}

fn table(Grid { columns, details, .. }: &Grid) -> Markup {
    html! {
        table {
            thead { tr { @for column in columns { th.number[column.is_number] { (column.heading) } } } }
            tbody {
                @for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
                    tr { @for column in columns { td.number[column.is_number].bar[column.heading.is_empty()] { (column.cells[row]) } } }
                    @if let Some(detail) = details.get(row).filter(|detail| !detail.is_empty()) {
                        tr { td.dim colspan=(columns.len()) { (detail) } }
                    }
                }
            }
        }
    }
}

fn notes(columns: &[Column]) -> Markup {
    let [severity, labels @ .., statement, remedy] = columns else { return html! {} };
    html! {
        @for (row, severity) in severity.cells.iter().enumerate() {
            @let labels = labels.iter().map(|label| label.cells[row].trim_end()).filter(|label| *label != "-");
            p {
                strong { span.error[severity == "error"].warning[severity == "warning"].info[severity == "info"] { (severity) } " " (Vec::from_iter(labels).join(" · ")) }
                br; (statement.cells[row]) br; span.dim { (prose(&remedy.cells[row])) }
            }
        }
    }
}
