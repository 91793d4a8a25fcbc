//! JSON with every column present and text kept exact.

use std::io::{self, Write};

use arrow::error::ArrowError;
use arrow::json::WriterBuilder;
use arrow::json::writer::JsonFormat;

use super::text;
use crate::engine::Rows;
use crate::error::{Error, Result};

pub(super) fn write<F: JsonFormat>(rows: Rows, out: &mut dyn Write) -> Result<()> {
    let names = rows.column_names();
    if let Some(repeated) = names.iter().enumerate().find_map(|(at, name)| names[..at].contains(name).then_some(name)) {
        return Err(Error::new(format!("two columns are named {repeated}, and a JSON object can hold only one"))
            .help("rename one with AS"));
    }
    let failed = |cause: ArrowError| Error::new("the result cannot be written as JSON").found(cause.to_string());
    let mut json = WriterBuilder::new().with_explicit_nulls(true).build::<_, F>(Vec::new());
    for batch in rows {
        json.write(&batch?).map_err(failed)?;
        drain(json.get_mut(), out).map_err(Error::output)?;
    }
    json.finish().map_err(failed)?;
    drain(json.get_mut(), out).map_err(Error::output)
}

/// JSON lets some control characters stand in a string unescaped, and a terminal would obey them.
fn drain(json: &mut Vec<u8>, out: &mut dyn Write) -> io::Result<()> {
    let is_raw_control = |c: char| c >= '\x7f' && text::is_control(c);
    for piece in String::from_utf8_lossy(json).split_inclusive(is_raw_control) {
        match piece.chars().next_back().filter(|last| is_raw_control(*last)) {
            Some(last) => write!(out, "{}\\u{:04x}", &piece[..piece.len() - last.len_utf8()], u32::from(last))?,
            None => out.write_all(piece.as_bytes())?,
        }
    }
    json.clear();
    Ok(())
}
