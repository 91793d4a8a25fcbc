//! An error in full: its place in the SQL, the evidence and the remedy.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::text::{printable, wrap};
use crate::error::Error;

pub(crate) fn problem(error: &Error, style: Style, width: Option<usize>) -> String {
    let mut text = format!("{}\n", printable(&error.summary));
    if let Some(place) = &error.place {
        // Of a long line, only what is near the fault.
        let [before, fault, after] =
            place.parts.each_ref().map(|part| printable(&part.replace('\t', " ")).into_owned());
        let before = &before[before.char_indices().rev().nth(49).map_or(0, |(at, _)| at)..];
        let (lead, after) = (format!("  line {}: {before}", place.line), after.chars().take(24).collect::<String>());
        text += &format!(
            "{lead}{fault}{after}\n{}{style}{}{style:#}\n",
            " ".repeat(lead.width()),
            "^".repeat(fault.width().max(1))
        );
    }
    let found =
        error.found.iter().enumerate().map(|(at, line)| (if at == 0 { "  found: " } else { "         " }, line));
    for (lead, line) in found.chain(error.help.iter().map(|help| ("  help:  ", help))) {
        text += &(wrap(lead, &printable(line), width) + "\n");
    }
    text
}
