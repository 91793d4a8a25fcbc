//! Tables as text, as a program writes them or a spreadsheet saves them.

use csv::{ReaderBuilder, StringRecord, Trim};

/// The rows, of any width and with their cells trimmed. Empty lines give none.
pub(crate) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);
    // With any width allowed and text to read from, no row can fail.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

/// The cells of one line.
pub(crate) fn cells(line: &str, delimiter: u8) -> Vec<String> {
    rows(line, delimiter).next().iter().flatten().map(str::to_owned).collect()
}

/// A column's name without its case, spaces and punctuation.
pub(crate) fn heading(cell: &str) -> String {
    cell.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// A number with no grouping, and a decimal point or comma.
pub(crate) fn decimal(cell: &str) -> Option<f64> {
    cell.trim().replacen(',', ".", 1).parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether this is a number in which `mark` can only be the decimal mark.
pub(crate) fn has_decimal_mark(cell: &str, mark: char) -> bool {
    cell.split_once(mark).is_some_and(|(whole, fraction)| {
        is_digits(whole) && is_digits(fraction) && (fraction.len() != 3 || whole.len() > 3 || whole == "0")
    })
}

/// A number whose digits are in groups of three.
pub(crate) fn grouped(cell: &str, mark: char) -> Option<f64> {
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, "0"));
    let is_separator = |c: char| ".,' \u{a0}\u{202f}".contains(c);
    let (first, rest) = whole.split_once(is_separator)?;
    let is_grouped = is_digits(first) && rest.split(is_separator).all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| decimal(&format!("{}.{fraction}", whole.replace(is_separator, "")))).flatten()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A table's header row, wherever it stands and whichever separator it has.
pub(crate) struct Header {
    /// Its number among the lines, from 0.
    pub(crate) line: usize,
    pub(crate) delimiter: u8,
    pub(crate) headings: Vec<String>,
}

impl Header {
    /// The first line that has all of these headings.
    pub(crate) fn find(text: &str, wanted: &[&str]) -> Option<Self> {
        let may_be_it = |(_, line): &(usize, &str)| line.len() < 1024 && heading(line).contains(wanted[0]);
        super::lines(text).enumerate().filter(may_be_it).take(16).find_map(|(line, text)| {
            b",;\t".iter().find_map(|&delimiter| {
                let headings = Vec::from_iter(cells(text, delimiter).iter().map(|cell| heading(cell)));
                wanted.iter().all(|it| headings.iter().any(|own| own == it)).then_some(Self {
                    line,
                    delimiter,
                    headings,
                })
            })
        })
    }

    pub(crate) fn column(&self, heading: &str) -> Option<usize> {
        self.headings.iter().position(|own| own == heading)
    }

    /// The rows below it that hold anything.
    pub(crate) fn rows(&self, text: &str) -> Vec<StringRecord> {
        let body = Vec::from_iter(super::lines(text).skip(self.line + 1)).join("\n");
        rows(&body, self.delimiter).filter(|row| row.iter().any(|cell| !cell.is_empty())).collect()
    }
}
