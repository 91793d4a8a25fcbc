//! `vitis_ai_profile.csv`: samples of all traffic at the memory controller's ports, in 10^6 bytes a second.

use super::{ns, number};
use crate::parse::delimited::Header;
use crate::parse::{Damage, Head};

const HEADINGS: [&str; 2] = ["ddrcports1read", "timestamp"];

pub(crate) struct Sample {
    pub(crate) time_ns: i64,
    pub(crate) port: String,
    pub(crate) read_mb_per_s: f64,
    pub(crate) write_mb_per_s: f64,
}

pub(crate) fn recognise(head: &Head) -> bool {
    Header::find(&head.text, &HEADINGS).is_some()
        || Header::find(&head.text, &["timestamp", "fps"]).is_some() && head.text.contains("DPU Throughput")
}

pub(crate) fn parse(text: &str) -> Result<Vec<Sample>, Damage> {
    let Some(header) = Header::find(text, &HEADINGS) else { return Ok(Vec::new()) };
    let ports = header.headings.iter().filter_map(|it| it.strip_prefix("ddrcport")?.strip_suffix("read"));
    let columns = |port| Some((port, ["read", "write"].map(|way| header.column(&format!("ddrcport{port}{way}")))));
    let (ports, mut samples) = (Vec::from_iter(ports.filter_map(columns)), Vec::new());
    for row in header.rows(text) {
        let figure = |column: Option<usize>| number(row.get(column?)?);
        for (port, [read, write]) in &ports {
            let sample = || {
                let time_ns = ns(figure(header.column("timestamp"))?)?;
                Some(Sample {
                    time_ns,
                    port: port.to_uppercase(),
                    read_mb_per_s: figure(*read)?,
                    write_mb_per_s: figure(*write)?,
                })
            };
            samples.push(sample().ok_or_else(|| Damage::new(format!("lacks a number in the row of {}", &row[0])))?);
        }
    }
    Ok(samples)
}
