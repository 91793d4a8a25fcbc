//! What ONNX Runtime's OpenVINO provider writes under `ORT_OPENVINO_PERF_COUNT`: a file for each inference.

use super::{Counter, status};
use crate::parse::delimited::{Header, decimal};
use crate::parse::{Damage, Head, time};

const HEADINGS: [&str; 5] = ["layername", "status", "layertype", "realtimeus", "exectype"];

pub(crate) fn recognise(head: &Head) -> bool {
    Header::find(&head.text, &HEADINGS).is_some()
}

pub(crate) fn parse(text: &str) -> Result<Vec<Counter>, Damage> {
    let header = Header::find(text, &HEADINGS).ok_or_else(|| Damage::new("has no header row"))?;
    let counter = |row: &csv::StringRecord| {
        // A name may hold commas, which push the other cells along.
        let extra = row.iter().skip(header.column("status")?).position(|cell| status(cell).is_some())?;
        let cell = |heading: &str| row.get(header.column(heading)? + extra);
        Some(Counter {
            name: Vec::from_iter(row.iter().skip(header.column("layername")?).take(extra + 1)).join(","),
            status: status(cell("status")?)?,
            layer_type: cell("layertype")?.to_owned(),
            exec_type: cell("exectype")?.to_owned(),
            real_ns: time::nanoseconds(decimal(cell("realtimeus")?)?, time::MICROSECOND)?,
            cpu_ns: None,
        })
    };
    let read =
        |row| counter(row).ok_or_else(|| Damage::new(format!("has no status or no time in the row of {}", &row[0])));
    let counters: Vec<Counter> = header.rows(text).iter().map(read).collect::<Result<_, _>>()?;
    if counters.is_empty() { Err(Damage::new("has no layers")) } else { Ok(counters) }
}
