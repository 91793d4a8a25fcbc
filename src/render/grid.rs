//! Cells in aligned columns, for a terminal or as a Markdown table.

use unicode_width::UnicodeWidthStr;

use super::text::{self, BOLD, DIM};

const GAP: &str = "  ";
/// Text is not shortened below this, even if the lines then overflow.
const NARROWEST: usize = 12;
/// A label and a value stay, even if the lines then overflow.
const FEWEST_COLUMNS: usize = 2;
/// A name needs about this much to be told from its neighbours, and matters more than an extra.
const COMFORTABLE: usize = 40;

/// What a wide query was most likely asked for. These columns are the last to make room.
const ANSWERS: [&str; 3] = ["verdict", "change_pct", "share_pct"];

pub(super) struct Grid {
    /// What tells it from the other tables of one result.
    pub(super) name: Option<String>,
    pub(super) columns: Vec<Column>,
    /// A sentence under each row, which may be empty.
    pub(super) details: Vec<String>,
    /// What there is to say of rows that are not shown.
    pub(super) more: Option<String>,
}

pub(super) struct Column {
    pub(super) heading: String,
    pub(super) cells: Vec<String>,
    pub(super) is_number: bool,
    /// It may be left out to make room; the higher, the sooner.
    pub(super) spare: Option<usize>,
}

impl Column {
    fn width(&self) -> usize {
        self.cells.iter().chain([&self.heading]).map(|cell| cell.width()).max().unwrap_or(0)
    }
}

/// `details` are shown under their rows, and may be empty.
pub(super) fn terminal(
    mut columns: Vec<Column>,
    details: &[String],
    wraps_last: bool,
    shorten: fn(&[String], usize) -> Vec<String>,
    width: Option<usize>,
) -> String {
    let prose = columns.last_mut().filter(|_| wraps_last).map(|last| {
        let blank = vec![String::new(); last.cells.len()];
        std::mem::replace(&mut last.cells, blank)
    });
    let room = width.unwrap_or(usize::MAX);
    let widths_within = |columns: &[Column], most: usize| -> Vec<usize> {
        columns.iter().map(|column| if column.is_number { column.width() } else { column.width().min(most) }).collect()
    };
    let fits = |widths: &[usize]| {
        widths.iter().map(|width| width + GAP.len()).sum::<usize>().saturating_sub(GAP.len()) <= room
    };
    while !fits(&widths_within(&columns, COMFORTABLE)) {
        let Some(at) = (0..columns.len()).filter(|&at| columns[at].spare.is_some()).max_by_key(|&at| columns[at].spare)
        else {
            break;
        };
        columns.remove(at);
    }
    let mut left_out = Vec::new();
    while columns.len() > FEWEST_COLUMNS && prose.is_none() && !fits(&widths_within(&columns, NARROWEST)) {
        let last = columns.iter().rposition(|column| !ANSWERS.contains(&column.heading.as_str()));
        left_out.insert(0, columns.remove(last.filter(|at| *at > 0).unwrap_or(columns.len() - 1)).heading);
    }
    let capped = |most: usize| widths_within(&columns, most);
    let widest = capped(usize::MAX).into_iter().max().unwrap_or(0).min(room);
    let widths =
        (NARROWEST..=widest).rev().map(capped).find(|widths| fits(widths)).unwrap_or_else(|| capped(NARROWEST));

    for (column, &width) in columns.iter_mut().zip(&widths) {
        column.cells = shorten(&column.cells, width);
    }

    let line = |cell: &dyn Fn(&Column) -> &str| {
        let padded = columns
            .iter()
            .zip(&widths)
            .map(|(column, &width)| pad(&text::shorten(cell(column), width), width, column.is_number));
        padded.collect::<Vec<_>>().join(GAP).trim_end().to_owned()
    };
    let rules = columns
        .iter()
        .zip(&widths)
        .map(|(column, &width)| if column.heading.is_empty() { " " } else { "─" }.repeat(width));
    let rule = rules.collect::<Vec<_>>().join(GAP);
    let mut lines = format!("{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}\n", line(&|column| &column.heading), rule.trim_end());
    for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
        let cells = line(&|column| &column.cells[row]);
        let indent = widths.iter().rev().skip(1).map(|width| width + GAP.len()).sum();
        lines += &prose
            .as_ref()
            .map_or_else(|| cells.clone(), |prose| text::wrap(&pad(&cells, indent, false), &prose[row], width));
        lines += "\n";
        if let Some(detail) = details.get(row).filter(|detail| !detail.is_empty()) {
            lines += &format!("{DIM}{}{DIM:#}\n", text::wrap("    ", detail, width));
        }
    }
    if !left_out.is_empty() {
        let more = format!("… and no room for {}; --format csv shows every column", left_out.join(", "));
        lines += &format!("{DIM}{}{DIM:#}\n", text::wrap("", &more, width));
    }
    lines
}

pub(super) fn markdown(mut columns: Vec<Column>) -> String {
    for column in &mut columns {
        column.cells.iter_mut().chain([&mut column.heading]).for_each(|cell| *cell = text::markdown(cell.trim_end()));
    }
    let line =
        |cell: &dyn Fn(&Column) -> &str| format!("| {} |\n", columns.iter().map(cell).collect::<Vec<_>>().join(" | "));
    let rows =
        (0..columns.first().map_or(0, |column| column.cells.len())).map(|row| line(&|column| &column.cells[row]));
    line(&|column| &column.heading)
        + &line(&|column| if column.is_number { "---:" } else { "---" })
        + &rows.collect::<String>()
}

fn pad(text: &str, width: usize, is_right_aligned: bool) -> String {
    let space = " ".repeat(width.saturating_sub(text.width()));
    if is_right_aligned { space + text } else { text.to_owned() + &space }
}
