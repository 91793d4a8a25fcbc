//! CSV that is safe to open in a spreadsheet, and to show on a terminal.

use std::io::{self, Write};

use super::text;
use crate::engine::{Rows, Value};
use crate::error::{Error, Result};

pub(super) fn write(rows: Rows, is_terminal: bool, out: &mut dyn Write) -> Result<()> {
    let failed = |cause: csv::Error| Error::output(io::Error::from(cause));
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(rows.column_names().iter().map(|name| csv_text(name, is_terminal))).map_err(failed)?;
    for row in rows.values() {
        let cell =
            |value: &Value| if let Value::Text(text) = value { csv_text(text, is_terminal) } else { value.to_text() };
        csv.write_record(row?.iter().map(cell)).map_err(failed)?;
    }
    csv.flush().map_err(Error::output)
}

/// Tabs and line breaks are ordinary in a quoted cell. Other control characters are spelled out
/// even in a file, which someone will `cat`.
pub(crate) fn csv_text(text: &str, is_terminal: bool) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = text::spell_out(text, |c| text::is_control(c) && (is_terminal || !matches!(c, '\t' | '\n' | '\r')));
    if is_formula { format!("'{text}") } else { text.into_owned() }
}
