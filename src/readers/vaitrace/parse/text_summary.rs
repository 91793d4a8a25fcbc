//! `--txt_summary`, in the layout of any release, and with any other output around it.

use super::{MIB, Place, Summary, Timed, macs, ns, number, whole};
use crate::parse::delimited::heading;
use crate::parse::{Damage, Head, as_printed, lines};

pub(crate) fn recognise(head: &Head) -> bool {
    lines(&as_printed(&head.text)).any(|line| header(line).is_some())
}

/// A bare bar joins the operators in one cell.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split(" | ").map(str::trim)
}

fn header(line: &str) -> Option<(Place, Vec<String>)> {
    let headings = Vec::from_iter(cells(Some(line).filter(|line| line.contains(" | "))?).map(heading));
    let has = |names: &[&str]| headings.iter().any(|it| names.contains(&it.as_str()));
    let place = match () {
        () if has(&["dpuid", "dpu"]) && has(&["wl", "workloadgop"]) => Place::Dpu,
        () if has(&["averageruntimems"]) && has(&["function"]) => Place::Function,
        () if has(&["averageruntimems"]) && has(&["ops"]) => Place::Cpu,
        () => return None,
    };
    Some((place, headings))
}

/// One for each time that the tool ran.
pub(crate) fn parse(text: &str) -> Result<Vec<Summary>, Damage> {
    let text = &as_printed(text);
    let (mut all, mut table) = (vec![Summary::default()], None);
    for (at, line) in lines(text).enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        if let Some(found) = header(line) {
            let is_another = found.0 == Place::Dpu && all.last().is_some_and(|it| !it.rows.is_empty());
            all.extend(is_another.then(Summary::default));
            table = Some(found);
        } else if line.trim_start().starts_with("==") || !line.contains(" | ") && !line.contains("-+-") {
            table = None;
        } else if let Some((place, headings)) = table.as_ref().filter(|_| !line.trim_start().starts_with("--")) {
            let row = timed(*place, headings, &Vec::from_iter(cells(line))).ok_or_else(|| Damage::in_line(at, line))?;
            all.last_mut().into_iter().zip([row]).for_each(|(summary, row)| summary.rows.push(row));
        }
    }
    if table.is_some() && !text.ends_with(['\n', '\r']) {
        return Err(Damage::new("is cut off inside a table"));
    }
    all.last_mut().into_iter().for_each(|last| last.is_cut = table.is_some());
    Ok(all)
}

fn timed(place: Place, headings: &[String], cells: &[&str]) -> Option<Timed> {
    let cell = |names: &[&str]| headings.iter().position(|it| names.contains(&it.as_str())).map(|at| cells[at]);
    if cells.len() != headings.len() {
        return None;
    }
    // A column that is there must hold a number.
    let figure = |names: &[&str]| cell(names).map_or(Some(None), |cell| number(cell).map(Some));
    let bytes = |names: &[&str]| Some(figure(names)?.and_then(|mb| whole(mb * MIB)));
    Some(Timed {
        place,
        name: cell(&["dpusubgraph", "cpusubgraph", "subgraph", "function"])?.to_owned(),
        core: cell(&["dpuid", "dpu"]).map(str::to_owned),
        op_type: cell(&["ops"]).map(str::to_owned),
        batch: figure(&["bat", "batch"])?.and_then(whole),
        calls: figure(&["runs"])?.and_then(whole),
        software_ns: ns(figure(&["swrt", "rt", "runtimems", "averageruntimems"])??)?,
        hardware_ns: figure(&["hwrt"])?.and_then(ns).filter(|ns| *ns > 0),
        macs: figure(&["wl", "workloadgop"])?.and_then(macs),
        bytes: [bytes(&["ldwb"])?, bytes(&["ldfm", "memmb"])?, bytes(&["stfm"])?],
        efficiency_pct: figure(&["effic"])?,
    })
}
