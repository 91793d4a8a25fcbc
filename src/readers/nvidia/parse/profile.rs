//! `--exportProfile`: a count, and then each layer's total.

use serde::Deserialize;

use super::{Profile, Timed, arrays, ns};
use crate::parse::{Damage, Head, lines};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    count: Option<u32>,
    name: Option<String>,
    time_ms: Option<f64>,
    average_ms: Option<f64>,
    median_ms: Option<f64>,
}

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("count") && head.has_key("timeMs") && head.has_key("name")
}

pub(crate) fn parse(text: &str) -> Result<Vec<Profile>, Damage> {
    let runs = arrays(text).or_else(|damage| arrays(&with_names_escaped(text)).map_err(|_| damage))?;
    runs.into_iter().map(profile).collect()
}

/// The tool escapes nothing, and writes each row on one line.
fn with_names_escaped(text: &str) -> String {
    let mended = |line: &str| {
        let (before, rest) = line.split_once("\"name\" : \"")?;
        let (name, after) = rest.rsplit_once("\", \"timeMs\"")?;
        Some(format!("{before}\"name\" : {}, \"timeMs\"{after}", serde_json::Value::from(name)))
    };
    Vec::from_iter(lines(text).map(|line| mended(line).unwrap_or_else(|| line.to_owned()))).join("\n")
}

fn profile(rows: Vec<Row>) -> Result<Profile, Damage> {
    let count = rows.iter().find_map(|row| row.count).filter(|count| *count > 0);
    let count = count.ok_or_else(|| Damage::new("has no count of iterations"))?;
    let timed = |(at, row): (usize, Row)| {
        let mean_ns = row.time_ms.and_then(|total| ns(total / f64::from(count)));
        let (name, mean_ns) =
            row.name.zip(mean_ns).ok_or_else(|| Damage::new(format!("has no name or no valid timeMs in row {at}")))?;
        Ok(Timed { name, mean_ns, average_ns: row.average_ms.and_then(ns), median_ns: row.median_ms.and_then(ns) })
    };
    let rows = rows.into_iter().enumerate().filter(|(_, row)| row.count.is_none()).map(timed);
    Ok(Profile { iterations: count.into(), rows: rows.collect::<Result<_, Damage>>()? })
}
