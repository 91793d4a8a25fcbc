//! A whole result, laid out for people.

use super::grid::{self, Column, Grid};
use super::text::{self, BOLD, DIM};
use super::{Format, Target, cells, names};
use crate::engine::{Rows, SqlFile, Value};
use crate::error::Result;
use crate::wording::count;

/// In a report these only tell rows apart, so they are left out when every row agrees.
const KEYS: [&str; 3] = ["run_id", "member_id", "timeline"];

/// How a result should look. The default shows a query's rows as they are.
#[derive(Debug, Default, Clone)]
pub(crate) struct Look {
    /// Units, bars and dashes, and no column that is empty throughout.
    pub(crate) is_report: bool,
    pub(crate) layout: Layout,
    /// A column whose values each get a table of their own.
    pub(crate) per: Option<&'static str>,
    /// The most rows to show.
    pub(crate) rows: Option<usize>,
    /// What shows the other rows, if not `--all`.
    pub(crate) more: Option<&'static str>,
    /// The column to draw as a bar too.
    pub(crate) bar: Option<&'static str>,
    /// A column of sentences, shown under each row.
    pub(crate) detail: Option<&'static str>,
    /// Columns to leave out of a narrow terminal, the last one first.
    pub(crate) spare: Vec<&'static str>,
    /// Columns that only the formats for programs have.
    pub(crate) hidden: Vec<&'static str>,
    /// The columns from this one on are named after runs, so their names say nothing about units.
    pub(crate) verbatim_from: Option<usize>,
    /// A key column to show even when every row agrees.
    pub(crate) keeps: Option<&'static str>,
    /// The last column holds sentences, which are wrapped and not shortened.
    pub(crate) wraps_last: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    #[default]
    Table,
    /// A line per column, and a column per row.
    Record,
    /// A paragraph per row: a severity and other labels, then a statement and a remedy.
    Notes,
}

impl Look {
    /// What the directives in a report's header ask for.
    pub(crate) fn of(report: &SqlFile) -> Self {
        let names =
            |directive| report.directive(directive).map(|names| names.split(", ").collect()).unwrap_or_default();
        Self {
            is_report: true,
            layout: match report.directive("layout") {
                Some("record") => Layout::Record,
                Some("notes") => Layout::Notes,
                _ => Layout::Table,
            },
            rows: report.directive("rows").and_then(|rows| rows.parse().ok()),
            per: report.directive("per"),
            bar: report.directive("bar"),
            keeps: report.directive("keep"),
            detail: report.directive("detail"),
            spare: names("spare"),
            hidden: names("hide"),
            verbatim_from: None,
            more: None,
            wraps_last: false,
        }
    }
}

pub(crate) struct Page {
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<Vec<Value>>,
    /// Further rows that were only counted.
    unread: usize,
}

impl Page {
    pub(crate) fn read(rows: Rows) -> Result<Self> {
        Self::read_first(rows, usize::MAX)
    }

    pub(crate) fn new(columns: Vec<String>, rows: Vec<Vec<Value>>) -> Self {
        Self { columns, rows, unread: 0 }
    }

    pub(crate) fn read_first(rows: Rows, limit: usize) -> Result<Self> {
        let (mut page, schema) = (Self::new(rows.column_names(), Vec::new()), rows.schema());
        for batch in rows {
            let (batch, room) = (batch?, limit - page.rows.len());
            page.unread += batch.num_rows().saturating_sub(room);
            let kept = Rows::from_batches(schema.clone(), vec![batch.slice(0, batch.num_rows().min(room))]);
            page.rows.extend(kept.values().collect::<Result<Vec<_>>>()?);
        }
        Ok(page)
    }

    /// The value in a row under a column's name.
    pub(crate) fn get<'a>(&self, row: &'a [Value], column: &str) -> &'a Value {
        self.columns.iter().position(|name| name == column).map_or(&Value::Null, |at| &row[at])
    }

    /// A file's `@footnote`, or the text of its `@unless COLUMN` if that column is NULL throughout.
    pub(crate) fn footnote(&self, file: &SqlFile) -> Option<&'static str> {
        let unless = file.directive("unless").and_then(|it| it.split_once(' '));
        let lack = unless.filter(|(column, _)| self.rows.iter().all(|row| *self.get(row, column) == Value::Null));
        lack.map(|(_, text)| text).or(file.directive("footnote")).filter(|_| !self.rows.is_empty())
    }

    /// Moves the rows that pass the test to a page of their own.
    pub(crate) fn take_rows(&mut self, test: impl Fn(&Self, &[Value]) -> bool) -> Self {
        let (taken, kept) = std::mem::take(&mut self.rows).into_iter().partition(|row| test(self, row));
        self.rows = kept;
        Self::new(self.columns.clone(), taken)
    }

    /// Each stretch of rows that agree in the columns.
    pub(crate) fn groups(&self, columns: &[&str]) -> Vec<Self> {
        let agree =
            |a: &Vec<Value>, b: &Vec<Value>| columns.iter().all(|column| self.get(a, column) == self.get(b, column));
        self.rows.chunk_by(agree).map(|rows| Self::new(self.columns.clone(), rows.to_vec())).collect()
    }

    pub(crate) fn draw(&self, look: &Look, target: Target) -> String {
        let is_markdown = target.format == Format::Markdown;
        let draw = |Grid { name, columns, details, more }| {
            let name = match name {
                Some(name) if is_markdown => format!("\n{}\n\n", text::markdown(&name)),
                name => name.map(|name| format!("\n{name}\n")).unwrap_or_default(),
            };
            let body = match look.layout {
                _ if is_markdown => grid::markdown(columns),
                Layout::Notes => notes(&columns, target.width),
                // A query's values may be copied into the next, so each gap in them is marked.
                _ => grid::terminal(
                    columns,
                    &details,
                    look.wraps_last,
                    if look.is_report { names::fit } else { names::cut },
                    target.width,
                ),
            };
            let more =
                more.map(|more| if is_markdown { format!("\n{more}\n") } else { format!("{DIM}{more}{DIM:#}\n") });
            name + &body + &more.unwrap_or_default()
        };
        self.grids(look, is_markdown).into_iter().map(draw).collect()
    }

    /// The text of each cell, in one table or in one for each value of `look.per`.
    pub(super) fn grids(&self, look: &Look, is_markdown: bool) -> Vec<Grid> {
        let Some(column) = look.per else { return vec![self.grid(look, is_markdown)] };
        let look = Look { hidden: [&look.hidden[..], &[column]].concat(), ..look.clone() };
        let grid = |group: &Self| Grid {
            name: Some(text::printable(&group.get(&group.rows[0], column).to_text()).into_owned()),
            ..group.grid(&look, is_markdown)
        };
        self.groups(&[column]).iter().map(grid).collect()
    }

    fn grid(&self, look: &Look, is_markdown: bool) -> Grid {
        let shown = &self.rows[..look.rows.unwrap_or(usize::MAX).min(self.rows.len())];
        let mut columns = self.grid_columns(shown, look, is_markdown);
        if look.layout == Layout::Record {
            columns = on_its_side(columns);
        }
        let detail = |row: &Vec<Value>| Some(text::printable(&self.get(row, look.detail?).to_text()).into_owned());
        let mut details = Vec::from_iter(shown.iter().filter_map(detail));
        if let [others @ .., last] = details.as_mut_slice()
            && !others.is_empty()
            && others.iter().all(|other| other == last)
        {
            others.fill(String::new());
            last.insert_str(0, if last.is_empty() { "" } else { "For all: " });
        }
        let left = self.rows.len() + self.unread - shown.len();
        let more = (left > 0)
            .then(|| format!("… and {}; {} shows them", count(left, "more row"), look.more.unwrap_or("--all")));
        Grid { name: None, columns, details, more }
    }

    /// The positions of the columns that say something about these rows.
    pub(super) fn shown_columns(&self, rows: &[Vec<Value>], look: &Look) -> Vec<usize> {
        let is_shown = |&at: &usize| {
            let name = self.columns[at].as_str();
            let is_constant = self.rows.iter().all(|row| row[at] == self.rows[0][at]);
            let is_key = KEYS.contains(&name) && look.keeps != Some(name);
            let says_nothing =
                look.is_report && is_constant && rows.first().is_some_and(|row| is_key || row[at] == Value::Null);
            !says_nothing && !look.hidden.contains(&name)
        };
        (0..self.columns.len()).filter(is_shown).collect()
    }

    fn grid_columns(&self, rows: &[Vec<Value>], look: &Look, is_markdown: bool) -> Vec<Column> {
        let mut columns = Vec::new();
        for at in self.shown_columns(rows, look) {
            let (name, values) = (&self.columns[at], || rows.iter().map(|row| &row[at]));
            if look.detail == Some(name) && !is_markdown {
                continue;
            }
            let cell = |value| if look.is_report { cells::friendly(name, value) } else { cells::plain(value) };
            let heading = if look.is_report && look.verbatim_from.is_none_or(|first| at < first) {
                cells::heading(name)
            } else {
                text::printable(name).into_owned()
            };
            let spare = look.spare.iter().position(|spare| spare == name).map(|rank| rank + 1);
            columns.push(Column {
                heading,
                cells: values().map(cell).collect(),
                is_number: values().any(|value| value.as_f64().is_some()),
                spare,
            });
            if look.bar == Some(name) && !is_markdown {
                let most = values().filter_map(Value::as_f64).fold(0.0, f64::max);
                let bars = values().map(|value| cells::bar(value.as_f64().unwrap_or(0.0), most));
                columns.push(Column {
                    heading: String::new(),
                    cells: bars.collect(),
                    is_number: false,
                    spare: Some(0),
                });
            }
        }
        columns
    }
}

/// The first column's cells become the headings.
fn on_its_side(columns: Vec<Column>) -> Vec<Column> {
    let Some((first, others)) = columns.split_first() else { return columns };
    let labels = others.iter().map(|column| column.heading.clone()).collect();
    let turned = first.cells.iter().enumerate().map(|(row, heading)| Column {
        heading: heading.clone(),
        cells: others.iter().map(|column| column.cells[row].clone()).collect(),
        is_number: true,
        spare: None,
    });
    std::iter::once(Column { heading: first.heading.clone(), cells: labels, is_number: false, spare: None })
        .chain(turned)
        .collect()
}

fn notes(columns: &[Column], width: Option<usize>) -> String {
    let [severity, labels @ .., statement, remedy] = columns else { return String::new() };
    let note = |row: usize| {
        let (style, labels) =
            (text::severity_style(&severity.cells[row]), labels.iter().map(|label| label.cells[row].as_str()));
        let labels = labels.filter(|label| *label != "-").map(str::trim_end).collect::<Vec<_>>().join(" · ");
        let labels = text::shorten(&labels, width.map_or(usize::MAX, |width| width - "warning ".len()));
        let statement = text::wrap("  ", &statement.cells[row], width);
        let remedy = text::wrap("  help: ", &remedy.cells[row], width);
        format!("{style}{}{style:#} {BOLD}{labels}{BOLD:#}\n{statement}\n{DIM}{remedy}{DIM:#}\n", severity.cells[row])
    };
    (0..severity.cells.len()).map(note).collect()
}
