//! The VAIML flow's lists of nodes: their work, their placement, and why some were refused.
//!
//! The CSV writers do not quote, so a comma in a name or a status shifts the columns. The name takes
//! as many cells as it must for the others to make sense.

use serde_json::Value;

use super::{Build, passed_over};
use crate::model::Node;
use crate::parse::{self, Damage, Head, delimited, json};

/// The name comes first, and the free text last, which alone may be missing.
const WORK_COLUMNS: [&str; 3] = ["node", "ops", "note"];
const PLACEMENT_COLUMNS: [&str; 4] = ["node", "type", "subgraph", "status"];

pub(crate) fn recognise_work(head: &Head) -> bool {
    Layout::find(&head.text, WORK_COLUMNS).is_ok()
}

pub(crate) fn recognise_placement(head: &Head) -> bool {
    Layout::find(&head.text, PLACEMENT_COLUMNS).is_ok()
}

pub(crate) fn recognise_reasons(head: &Head) -> bool {
    head.text.trim_start().starts_with('[') && head.has_key("reason") && head.has_key("node_name")
}

/// `gops.csv`. Half the operations are a node's MACs only if it multiplies, which the graph must say.
pub(crate) fn parse_work(text: &str) -> Result<Build, Damage> {
    let (layout, lines) = Layout::find(text, WORK_COLUMNS)?;
    // A count is whole, so every separator in it groups digits.
    let number = |cell: &str| delimited::grouped(cell, '\0').or_else(|| delimited::decimal(cell));
    let node = |line: &&str| {
        let [name, operations, note] = layout
            .readings(line)
            .find(|[_, operations, note]| number(operations).is_some() && number(note).is_none())?;
        // An integer product is given as 0.
        let operations = number(&operations).filter(|count| *count > 0.0 && !note.contains("unknown shapes"));
        Some(Node { name, macs: operations.map(|count| (count / 2.0).round() as i64), ..Node::default() })
    };
    let facts: Vec<Node> = lines.iter().filter_map(node).collect();
    let notes = passed_over(lines.len() - facts.len(), "count of operations").into_iter().collect();
    Ok(Build { notes, facts, ..Build::default() })
}

/// `graph_partition_trace.csv`. A node that fell back to the CPU keeps its subgraph's name.
pub(crate) fn parse_placement(text: &str) -> Result<Build, Damage> {
    let (layout, lines) = Layout::find(text, PLACEMENT_COLUMNS)?;
    let makes_sense = |[_, op_type, subgraph, _]: &[String; 4]| {
        op_type.starts_with(|c: char| c.is_ascii_uppercase())
            && op_type.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && (subgraph.is_empty() || subgraph.starts_with("vaiml"))
    };
    let node = |line: &&str| {
        let reading = layout.readings(line).find(makes_sense).or_else(|| layout.readings(line).next());
        let [name, op_type, subgraph, status] = reading.filter(|cells| !cells[1].is_empty())?;
        let said = format!("{subgraph} {status}").to_lowercase();
        let is_supported = ["", "supported", "ok"].contains(&status.to_lowercase().as_str());
        let is_refused = ["cpu", "fall", "not supported", "unsupported", "fail"].iter().any(|word| said.contains(word));
        let (placement, reason) = match (subgraph.is_empty() || is_refused, is_supported) {
            (true, true) => {
                ("CPU", (!status.is_empty()).then(|| "Supported, but left out of every subgraph".to_owned()))
            }
            (true, false) => ("CPU", Some(status)),
            (false, true) => ("VAIML", None),
            (false, false) => ("unknown", Some(status)),
        };
        let (op_type, subgraph) = (Some(op_type), Some(subgraph).filter(|name| !name.is_empty()));
        Some(Node { name, op_type, placement: Some(placement.to_owned()), subgraph, reason, ..Node::default() })
    };
    let nodes: Vec<Node> = lines.iter().filter_map(node).collect();
    let notes = passed_over(lines.len() - nodes.len(), "operator type").into_iter().collect();
    Ok(Build { notes, nodes, ..Build::default() })
}

/// `aie_unsupported_original_ops_with_reasons.json`: a list of objects.
pub(crate) fn parse_reasons(text: &str) -> Result<Build, Damage> {
    let entries: Vec<Value> = serde_json::from_str(text)?;
    let node = |entry: &Value| {
        let name = entry["node_name"].as_str().or(entry["name"].as_str())?.to_owned();
        let reason = entry.get("reason").filter(|reason| !reason.is_null())?;
        let reason = reason
            .as_array()
            .map_or_else(|| json::text(reason), |all| all.iter().map(json::text).collect::<Vec<_>>().join("; "));
        Some(Node { name, placement: Some("CPU".to_owned()), reason: Some(reason), ..Node::default() })
    };
    let facts: Vec<Node> = entries.iter().filter_map(node).collect();
    Ok(Build {
        notes: passed_over(entries.len() - facts.len(), "name or reason").into_iter().collect(),
        facts,
        ..Build::default()
    })
}

/// A spreadsheet may have changed the delimiter, moved or added columns, or put a title above.
struct Layout<const N: usize> {
    delimiter: u8,
    width: usize,
    places: [usize; N],
}

impl<const N: usize> Layout<N> {
    /// With the lines below the header.
    fn find<'a>(text: &'a str, columns: [&str; N]) -> Result<(Self, Vec<&'a str>), Damage> {
        let is_row = |line: &&str| !line.trim_matches([',', ';', '\t', '|', ' ', '`']).is_empty();
        let lines = || parse::lines(text).filter(is_row);
        let found = lines().take(10).enumerate().find_map(|(at, line)| Some((at, line, Self::of(line, columns)?)));
        let (at, header, layout) = found.ok_or_else(|| {
            Damage::new(format!("has no header row with the columns {}", columns[..N - 1].join(", ")))
        })?;
        Ok((layout, lines().skip(at + 1).filter(|line| *line != header).collect()))
    }

    fn of(line: &str, columns: [&str; N]) -> Option<Self> {
        b",;\t|".iter().filter(|_| line.len() < 200).find_map(|&delimiter| {
            let headings = line.split(delimiter as char).map(|cell| delimited::heading(cell).replace("customop", ""));
            let headings = Vec::from_iter(headings);
            let places = columns.map(|column| headings.iter().position(|heading| heading == column));
            let width = headings.len() + usize::from(places[N - 1].is_none());
            let places =
                places[..N - 1].iter().all(Option::is_some).then(|| places.map(|at| at.unwrap_or(width - 1)))?;
            Some(Self { delimiter, width, places })
        })
    }

    /// The line's values in our columns, with ever more of its cells taken for the name.
    fn readings(&self, line: &str) -> impl Iterator<Item = [String; N]> {
        const MOST_CELLS_IN_A_NAME: usize = 32;
        let delimiter = (self.delimiter as char).to_string();
        let cells = match line.contains('"') {
            true => delimited::cells(line, self.delimiter),
            false => line.split(&delimiter).map(str::to_owned).collect(),
        };
        (0..cells.len().min(MOST_CELLS_IN_A_NAME)).map(move |in_name| {
            let in_text = cells.len().saturating_sub(self.width + in_name);
            let more = |column| {
                in_name * usize::from(column == self.places[0]) + in_text * usize::from(column == self.places[N - 1])
            };
            self.places.map(|column| {
                let own = cells.iter().skip(column + (0..column).map(more).sum::<usize>()).take(1 + more(column));
                Vec::from_iter(own.map(String::as_str)).join(&delimiter).trim_end_matches(&delimiter).trim().to_owned()
            })
        })
    }
}
