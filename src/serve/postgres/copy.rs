//! `COPY ... TO STDOUT`, as text, CSV or binary.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion_postgres::arrow_pg::datatypes::encode_recordbatch;
use datafusion_postgres::pgwire::api::portal::Format;
use datafusion_postgres::pgwire::error::{PgWireError, PgWireResult};
use datafusion_postgres::pgwire::messages::PgWireBackendMessage;
use datafusion_postgres::pgwire::messages::copy::{CopyData, CopyDone, CopyOutResponse};
use futures::{Sink, SinkExt};

use super::result::{Pending, fields};
use super::unsupported;
use crate::render::csv_text;

/// The signature, no flags, and no extension.
const BINARY_START: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const BINARY_END: [u8; 2] = (-1_i16).to_be_bytes();

#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct Layout {
    is_csv: bool,
    is_binary: bool,
    has_header: bool,
    delimiter: Option<char>,
    null: Option<String>,
}

impl Layout {
    /// The options in either syntax, less brackets and commas.
    pub(super) fn of(mut words: &[&str]) -> PgWireResult<Self> {
        let mut layout = Self::default();
        while !words.is_empty() {
            words = match words {
                ["with" | "format" | "text", rest @ ..]
                | ["encoding", "UTF8" | "utf8" | "UTF-8" | "utf-8", rest @ ..] => rest,
                [format @ ("csv" | "binary"), rest @ ..] => {
                    (layout.is_csv, layout.is_binary) = (*format == "csv", *format == "binary");
                    rest
                }
                ["header", "false" | "off" | "0", rest @ ..] => rest,
                ["header", "true" | "on" | "1", rest @ ..] | ["header", rest @ ..] => {
                    layout.has_header = true;
                    rest
                }
                ["delimiter", "as", mark, rest @ ..] | ["delimiter", mark, rest @ ..] if mark.len() == 1 => {
                    layout.delimiter = mark.chars().next();
                    rest
                }
                ["null", "as", text, rest @ ..] | ["null", text, rest @ ..] => {
                    layout.null = Some((*text).to_owned());
                    rest
                }
                _ => {
                    return Err(unsupported(
                        format!("COPY does not take {} here", words.join(" ")),
                        "it takes FORMAT, HEADER, DELIMITER and NULL",
                    ));
                }
            };
        }
        Ok(layout)
    }

    /// Each cell comes with whether it is text, which a spreadsheet must not take for a formula.
    fn line<'a>(&self, cells: impl Iterator<Item = (Option<&'a str>, bool)>) -> Vec<u8> {
        let delimiter = self.delimiter.unwrap_or(if self.is_csv { ',' } else { '\t' });
        let null = self.null.as_deref().unwrap_or(if self.is_csv { "" } else { "\\N" });
        let escaped = |c: char| match [('\n', 'n'), ('\r', 'r'), ('\t', 't'), ('\\', '\\'), (delimiter, delimiter)]
            .iter()
            .find(|it| it.0 == c)
        {
            Some((_, letter)) => format!("\\{letter}"),
            None if c.is_ascii_control() => format!("\\x{:02x}", c as u8),
            None => c.to_string(),
        };
        let cell = |(text, is_text): (Option<&str>, bool)| match text {
            None => null.to_owned(),
            Some(text) if !self.is_csv => text.chars().map(escaped).collect(),
            Some(text) => {
                let text = if is_text { csv_text(text, false) } else { text.to_owned() };
                let needs_quotes = text == null || text == "\\." || text.contains([delimiter, '"', '\n', '\r']);
                if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
            }
        };
        (Vec::from_iter(cells.map(cell)).join(&delimiter.to_string()) + "\n").into_bytes()
    }

    /// Returns how many rows there were.
    pub(super) async fn send<C>(&self, client: &mut C, mut rows: Pending) -> PgWireResult<usize>
    where
        C: Sink<PgWireBackendMessage> + Unpin,
        PgWireError: From<C::Error>,
    {
        let format = if self.is_binary { Format::UnifiedBinary } else { Format::UnifiedText };
        let (fields, count) = (Arc::new(fields(&rows.schema, &format)?), rows.rows());
        let are_text = Vec::from_iter(
            rows.schema
                .fields()
                .iter()
                .map(|it| matches!(it.data_type(), DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View)),
        );
        let start =
            CopyOutResponse::new(self.is_binary.into(), fields.len() as i16, vec![self.is_binary.into(); fields.len()]);
        client.feed(PgWireBackendMessage::CopyOutResponse(start)).await?;
        let data = |bytes: Vec<u8>| PgWireBackendMessage::CopyData(CopyData::new(bytes.into()));
        if self.has_header && !self.is_binary {
            client.feed(data(self.line(fields.iter().map(|it| (Some(it.name()), true))))).await?;
        }
        // Clients expect the signature in one message with what follows it.
        let mut lead = BINARY_START;
        while let Some(batch) = rows.next_batch() {
            for row in encode_recordbatch(Arc::clone(&fields), batch) {
                let row = row?;
                let bytes = match self.is_binary {
                    true => [std::mem::take(&mut lead), &row.field_count.to_be_bytes(), &row.data].concat(),
                    false => self.line(cells(&row.data).zip(are_text.iter().copied())),
                };
                client.feed(data(bytes)).await?;
            }
            tokio::task::yield_now().await;
        }
        if self.is_binary {
            client.feed(data([lead, &BINARY_END].concat())).await?;
        }
        client.feed(PgWireBackendMessage::CopyDone(CopyDone::new())).await?;
        Ok(count)
    }
}

/// Each has its length before it, which is -1 for NULL.
fn cells(mut row: &[u8]) -> impl Iterator<Item = Option<&str>> {
    std::iter::from_fn(move || {
        let (length, rest) = row.split_first_chunk()?;
        let length = usize::try_from(i32::from_be_bytes(*length)).ok();
        let (cell, rest) = rest.split_at_checked(length.unwrap_or(0))?;
        row = rest;
        Some(length.and_then(|_| str::from_utf8(cell).ok()))
    })
}
