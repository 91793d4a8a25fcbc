//! `profile_summary.csv`. No field gives the release, though several columns changed their meaning.

use super::{MIB, Place, Summary, Timed, macs, ns, number, short_name, whole};
use crate::parse::delimited::Header;
use crate::parse::{Damage, Head};

const HEADINGS: [&str; 3] = ["kernelname", "numberofruns", "cufullname"];

pub(crate) fn recognise(head: &Head) -> bool {
    Header::find(&head.text, &HEADINGS).is_some()
}

pub(crate) fn parse(text: &str) -> Result<Summary, Damage> {
    let header = Header::find(text, &HEADINGS).ok_or_else(|| Damage::new("has no header row"))?;
    let (mut rows, mut rates) = (Vec::new(), Vec::new());
    for row in header.rows(text) {
        let cells = Vec::from_iter(row.iter());
        // Nothing is quoted, and a function's name may hold commas. Its device stands two cells after it.
        let extra = cells.iter().skip(2).position(|cell| *cell == "CPU");
        let name = cells[..=extra.unwrap_or(0)].join(", ");
        let cell = |heading: &str| cells.get(header.column(heading)? + extra.unwrap_or(0)).copied();
        let figure = |heading: &str| number(cell(heading)?);
        // Release 1.3 wrote the average under the heading of the maximum, and the reverse.
        let mean = figure("averagetimems").zip(figure("maximumtimems")).and_then(|(a, b)| ns(a.min(b)));
        let unit = cell("cufullname").unwrap_or_default();
        // A row with no unit is a spreadsheet's total.
        if unit.is_empty() {
            continue;
        }
        let work = ["workloadgop", "dpuperformancegops", "memiomb", "membandwidthmbs"].into_iter().filter_map(cell);
        if let Some(odd) = work.filter(|it| !it.is_empty()).find(|it| number(it).is_none()) {
            return Err(Damage::new(format!("has `{odd}` for a plain number in the row of {name}")));
        }
        let (core, batch) = unit.split_once(":batch-").unwrap_or((unit, ""));
        rows.push(Timed {
            place: if extra.is_some() { Place::Function } else { Place::Dpu },
            software_ns: mean.ok_or_else(|| Damage::new(format!("has no times in the row of {name}")))?,
            name: short_name(&name),
            core: extra.is_none().then(|| core.to_owned()),
            batch: number(batch).and_then(whole),
            calls: figure("numberofruns").and_then(whole),
            macs: figure("workloadgop").and_then(macs),
            bytes: [None, figure("memiomb").and_then(|mb| whole(mb * MIB)), None],
            ..Timed::default()
        });
        rates.push(figure("dpuperformancegops").zip(figure("membandwidthmbs")));
    }
    if are_since_3(&rows, &rates) {
        for (row, (efficiency, mib_per_s)) in rows.iter_mut().zip(rates).filter_map(|(row, it)| Some((row, it?))) {
            row.hardware_ns =
                row.bytes[1].and_then(|bytes| ns(bytes as f64 / MIB / mib_per_s * 1e3)).filter(|ns| *ns > 0);
            row.efficiency_pct = Some(efficiency);
        }
    }
    Ok(Summary { rows, ..Summary::default() })
}

/// From 3.0 on, the column of GOP/s holds a percentage, and the bandwidth is over the hardware's time.
fn are_since_3(rows: &[Timed], rates: &[Option<(f64, f64)>]) -> bool {
    let largest = rows.iter().zip(rates).filter_map(|(row, it)| Some((row, (*it)?.0))).max_by_key(|(row, _)| row.macs);
    largest.is_some_and(|(row, stated)| {
        // Release 1.4.0 leaves out the batch.
        let is_a_rate = |macs: i64| (2.0 * macs as f64 / row.software_ns as f64 - stated).abs() <= 0.02 * stated;
        ![row.macs, row.macs_in_a_call()].into_iter().flatten().any(is_a_rate)
    })
}
