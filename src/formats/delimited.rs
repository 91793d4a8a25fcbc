//! Tables as text, as a program writes them or a spreadsheet saves them.

use csv::{ReaderBuilder, StringRecord, Trim};

/// The rows, of any width and with their cells trimmed. Empty lines give none.
pub(super) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);
    // With any width allowed and text to read from, no row can fail.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

/// The cells of one line.
pub(super) fn cells(line: &str, delimiter: u8) -> Vec<String> {
    rows(line, delimiter).next().iter().flatten().map(str::to_owned).collect()
}

/// A column's name without its case, spaces and punctuation.
pub(super) fn heading(cell: &str) -> String {
    cell.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// A number with no grouping, and a decimal point or comma.
pub(super) fn decimal(cell: &str) -> Option<f64> {
    cell.trim().replacen(',', ".", 1).parse().ok().filter(|number: &f64| number.is_finite())
}
