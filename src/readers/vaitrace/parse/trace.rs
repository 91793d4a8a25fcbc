//! `vart_trace.csv`: the start and the end of each call to a DPU.

use std::collections::HashMap;

use super::{macs, ns, number, short_name, whole};
use crate::parse::{Damage, Head, lines};

#[derive(Default)]
pub(crate) struct Trace {
    /// In order of start.
    pub(crate) calls: Vec<Call>,
    /// Calls that lack their start or their end.
    pub(crate) unpaired: usize,
}

pub(crate) struct Call {
    pub(crate) subgraph: String,
    pub(crate) thread: i64,
    pub(crate) start_ns: i64,
    pub(crate) end_ns: i64,
    /// Of all its images, rounded to 0.01 GOP each.
    pub(crate) macs: Option<i64>,
}

/// XRT's other traces have the same envelope.
pub(crate) fn recognise(head: &Head) -> bool {
    delimiter(&head.text).is_some()
}

fn delimiter(text: &str) -> Option<char> {
    lines(text).find_map(|line| {
        let rest = line.trim_start_matches('"').strip_prefix("Group_Start")?.trim_start_matches('"');
        let delimiter = rest.chars().next()?;
        Some(delimiter).filter(|_| rest.trim_matches([delimiter, ' ', '"']) == "DPU")
    })
}

pub(crate) fn parse(text: &str) -> Result<Trace, Damage> {
    let delimiter = delimiter(text).ok_or_else(|| Damage::new("has no group of DPUs"))?;
    let (mut trace, mut section, mut names, mut open) = (Trace::default(), "", HashMap::new(), HashMap::new());
    for (at, line) in lines(text).enumerate() {
        let row = line.trim_end_matches([delimiter, ' ']);
        let cells = Vec::from_iter(row.split(delimiter).map(|cell| cell.trim_matches([' ', '"'])));
        match (section, &cells[..]) {
            (_, [title @ ("MAPPING" | "EVENTS" | "DEPENDENCIES")]) => section = title,
            ("MAPPING", [key, _, ..]) => {
                names.extend(row.split_once(delimiter).map(|(_, name)| (*key, name.trim_matches([' ', '"']))))
            }
            ("EVENTS", [id, started, time, _, _, subgraph, thread, rest @ ..]) => {
                let time = number(time).and_then(ns).ok_or_else(|| Damage::in_line(at, line))?;
                if *started == "0" {
                    let figure = |at: usize| number(rest.get(at)?);
                    let call = Call {
                        subgraph: short_name(names.get(subgraph).ok_or_else(|| Damage::in_line(at, line))?),
                        thread: number(thread).and_then(whole).unwrap_or_default(),
                        macs: figure(0).zip(figure(1)).and_then(|(batch, gop)| macs(batch * gop)).filter(|it| *it > 0),
                        start_ns: time,
                        end_ns: time,
                    };
                    trace.unpaired += usize::from(open.insert(*id, call).is_some());
                } else if let Some(call) = open.remove(started).filter(|call| call.start_ns <= time) {
                    trace.calls.push(Call { end_ns: time, ..call });
                } else {
                    trace.unpaired += 1;
                }
            }
            ("EVENTS", _) if !row.is_empty() && !text.ends_with(line) => return Err(Damage::in_line(at, line)),
            _ => {}
        }
    }
    if section.is_empty() || section == "MAPPING" {
        return Err(Damage::new("is cut off before its events"));
    }
    trace.calls.sort_by_key(|call| call.start_ns);
    Ok(Trace { unpaired: trace.unpaired + open.len(), ..trace })
}
