//! The files of AMD's `vaiprofile`, each from a view.

use super::Files;
use crate::engine::{Engine, quote};
use crate::error::{Error, Result};
use crate::render::{self, Bars, Page, Sheet, csv};
use crate::store::RunId;

/// A view, and the order of its rows.
pub(super) type Listing = (&'static str, &'static str);

/// Each sheet of the workbook. The last is also `<model>.csv`.
const VAIPROFILE: [(&str, Listing); 4] = [
    ("summary", ("performance_summary", "timeline, ordinal")),
    ("cause", ("performance_cause", "timeline, ordinal")),
    ("gist", ("performance_gist", "timeline, ordinal")),
    ("detail", ("performance_detail", "timeline, ordinal, scope <> 'layer', scope DESC, unit")),
];

/// The names that do not depend on the model's.
pub(super) fn names() -> [String; 3] {
    [0, 1, 2].map(|at| format!("model_performance_{}.csv", VAIPROFILE[at].0))
}

pub(super) fn files(engine: &Engine, run: &RunId) -> Result<Files> {
    let model = engine.store().snapshot()?.run(run)?.model;
    // A model's name comes from a capture, so it is made a safe file name first.
    let stem = RunId::derived_from(model.as_deref().unwrap_or(run.as_str())).to_string();
    let is_taken = names().iter().any(|name| name.eq_ignore_ascii_case(&format!("{stem}.csv")));
    let stem = if is_taken { stem + "_model" } else { stem };
    let (mut files, mut sheets) = (Files::new(), Vec::new());
    for ((title, listing), name) in VAIPROFILE.into_iter().zip(names().into_iter().chain([format!("{stem}.csv")])) {
        let rows = engine.query(&select(listing, run), &[run])?.keep()?;
        files.push((name, csv(rows.rows())?));
        let chart = match title {
            "summary" => {
                Some(Bars { title: "Share of layer time by cause (%)", labels: "cause", stacked: &["share_pct"] })
            }
            "gist" => {
                Some(Bars { title: "Cycles per layer", labels: "layer", stacked: &["compute_cycles", "stall_cycles"] })
            }
            _ => None,
        };
        sheets.push(Sheet { title, page: Page::read(rows.rows())?, chart });
    }
    if sheets.iter().all(|sheet| sheet.page.rows.is_empty()) {
        return Err(Error::new(format!("run {run} has no NPU layers to report on")).help(format!(
            "these reports need an AMD NPU's timers or trace; `vaisql report notes --run {run}` may say more"
        )));
    }
    files.push((format!("{stem}.xlsx"), render::workbook(&sheets)?));
    Ok(files)
}

/// One CSV file per view, named after it.
pub(super) fn view_files(engine: &Engine, run: &RunId, listings: &[Listing]) -> Result<Files> {
    listings
        .iter()
        .map(|&listing| Ok((format!("{}.csv", listing.0), csv(engine.query(&select(listing, run), &[run])?)?)))
        .collect()
}

fn select((view, order): Listing, run: &RunId) -> String {
    format!("SELECT * FROM {view} WHERE run_id = {} ORDER BY {order}", quote(run.as_str()))
}
