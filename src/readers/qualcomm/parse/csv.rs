//! The CSV of ONNX Runtime's QNN provider, and that of qnn-profile-viewer.

use super::Log;
use crate::parse::delimited::{self, Header};
use crate::parse::{Damage, Head, lines};

const HEADINGS: [&str; 3] = ["msgtimestamp", "unitofmeasurement", "eventidentifier"];

pub(crate) fn recognise(head: &Head) -> bool {
    Header::find(&head.text, &HEADINGS).is_some()
}

pub(crate) fn parse(text: &str) -> Result<Log, Damage> {
    let header = Header::find(text, &HEADINGS).ok_or_else(|| Damage::new("has no header row"))?;
    let (mut log, delimiter) = (Log::default(), char::from(header.delimiter));
    for (at, line) in lines(text).enumerate() {
        // The writers quote nothing. A spreadsheet quotes, and pads short rows.
        let unquoted = (line.starts_with('"') || line.trim_end_matches(delimiter).ends_with('"'))
            .then(|| delimited::cells(line, header.delimiter).join(&delimiter.to_string()));
        let row = unquoted.as_deref().unwrap_or(line).trim_end_matches([delimiter, ' ']);
        match Vec::from_iter(row.splitn(7, delimiter).map(str::trim))[..] {
            [key, value] if at < header.line && key.ends_with("version") => {
                log.properties.push((key.to_owned(), value.to_owned()));
            }
            _ if at <= header.line || row.is_empty() => {}
            [_, _, _, _, source, _, name] if source.eq_ignore_ascii_case("netrun") => {
                log.open.graph = name.split_once(": ").map(|(_, graph)| graph.to_owned());
            }
            [_, _, value, unit, _, level, rest] => {
                // These are whole numbers, so any mark among the digits is a spreadsheet's grouping.
                let grouped =
                    delimited::grouped(value, '\0').filter(|_| value.bytes().take(4).any(|it| !it.is_ascii_digit()));
                let value = &grouped.map_or(value.to_owned(), |it| it.to_string());
                let listed = rest.split_once(&format!("(cycles){delimiter}")).filter(|_| header.headings.len() > 7);
                let (name, steps) = (listed.map_or(rest, |(name, _)| name), log.open.layers.len());
                log.add(name, value, unit, !level.eq_ignore_ascii_case("root"))
                    .ok_or_else(|| Damage::in_line(at, line))?;
                if let Some((step, (_, sources))) = log.open.layers.get_mut(steps).zip(listed) {
                    step.sources = sources.split(';').filter(|it| !it.is_empty()).map(str::to_owned).collect();
                }
            }
            // The last line of a file that was cut off.
            _ if text.ends_with(line) => {}
            _ => return Err(Damage::in_line(at, line)),
        }
    }
    log.checked()
}
