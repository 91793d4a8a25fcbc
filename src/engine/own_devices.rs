//! `devices.csv` in a store: the user's own rows of the view `devices`.

use super::quote;
use crate::error::{Error, Result};
use crate::parse::delimited::{self, Header, heading};

/// The line of the view that they replace.
pub(super) const PLACE: &str = "-- The rows of devices.csv go here.";

const COLUMNS: [&str; 7] = ["name", "peak_gmacs", "gb_per_s", "columns", "clock_mhz", "kind", "source"];

/// As further rows of a `VALUES` list.
pub(super) fn as_sql(text: &str) -> Result<String> {
    let help = format!("its columns are {}, of which the first two are needed", COLUMNS.join(", "));
    let refuse = |cause: String| Error::new(cause).help(&help);
    let header = Header::find(text, &["name", "peakgmacs"]).ok_or_else(|| refuse("it has no header row".to_owned()))?;
    let (places, width) = (COLUMNS.map(|column| header.column(&heading(column))), header.headings.len());
    let (mut names, mut sql) = (std::collections::HashSet::new(), String::new());
    for row in header.rows(text) {
        let cell = |column: usize| row.get(places[column]?).filter(|cell| !cell.is_empty());
        let name = cell(0).filter(|name| !name.contains(':')).map(str::to_lowercase);
        let name = name.ok_or_else(|| refuse("a row has no name, or one with a colon".to_owned()))?;
        if !names.insert(name.clone()) {
            return Err(refuse(format!("it has two rows for {name}")));
        }
        if row.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(refuse(format!("the row of {name} has more cells than the header")));
        }
        let number = |column: usize| match cell(column) {
            None if column > 1 => Ok("NULL".to_owned()),
            text => positive(text.unwrap_or_default()).map(|number| format!("{number:e}")).ok_or_else(|| {
                refuse(format!(
                    "{} of {name} is `{}`, and not a plain positive number",
                    COLUMNS[column],
                    text.unwrap_or_default()
                ))
            }),
        };
        let (kind, source) = (cell(5).unwrap_or("NPU").to_uppercase(), cell(6).unwrap_or("devices.csv"));
        let texts = [name.as_str(), &kind, source].map(|text| quote(&text.replace(['\n', '\r'], " "))).join(", ");
        sql += &format!(", ({texts}, {})", (1..5).map(number).collect::<Result<Vec<_>>>()?.join(", "));
    }
    Ok(sql)
}

/// `25,000` could be either of two numbers, so it is none.
fn positive(cell: &str) -> Option<f64> {
    let is_clear = !cell.contains(',') || delimited::has_decimal_mark(cell, ',');
    delimited::decimal(cell).filter(|number| is_clear && *number > 0.0)
}
