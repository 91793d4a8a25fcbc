//! For the report on one layer: which one a user means, and its time in the model's other runs.

use indexmap::IndexSet;

use crate::engine::{Engines, quote};
use crate::error::{Error, Result};
use crate::render::{Document, Look, Page};
use crate::store::{RunId, Snapshot};
use crate::wording::{count, nearest, some_of};

const RECENT_RUNS: usize = 12;

/// By its name, or else by a part that no other has. With neither it is the slowest, and empty if there is none.
pub(super) fn find(engines: &Engines, run: &RunId, typed: Option<&str>) -> Result<String> {
    let sql = format!(
        "SELECT layer FROM layer_stats WHERE run_id = {} ORDER BY timeline, mean_us DESC, ordinal",
        quote(run.as_str())
    );
    let page = engines.together(&[run], |engine| Page::read(engine.query(&sql, &[run])?))?;
    let names = IndexSet::<_>::from_iter(page.rows.iter().map(|row| row[0].to_text()));
    let Some(typed) = typed.filter(|typed| !names.contains(*typed)) else {
        return Ok(typed.or(names.first().map(String::as_str)).unwrap_or_default().to_owned());
    };
    let lower = typed.to_lowercase();
    match Vec::from_iter(names.iter().filter(|name| name.to_lowercase().contains(&lower)))[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::new(format!("run {run} has no timed layer named {typed}")).help(
            nearest(typed, names.iter().map(String::as_str))
                .map_or("`vaisql report layers` lists them".to_owned(), |near| format!("did you mean {near}?")),
        )),
        ref several => Err(Error::new(format!("{} have {typed} in their names", count(several.len(), "layer")))
            .found(some_of(several))
            .help("give more of the name; `vaisql report layers --match TEXT` lists them")),
    }
}

pub(super) fn add_history(
    held: &Snapshot,
    engines: &Engines,
    run: &RunId,
    layer: &str,
    document: &mut Document,
) -> Result<()> {
    let model = held.run(run)?.model;
    let of_the_model = held.selectable()?.into_iter().rev().filter(|it| model.is_some() && it.model == model);
    let runs = Vec::from_iter(of_the_model.take(RECENT_RUNS).map(|it| &it.id));
    if runs.len() > 1 {
        let panel = engines.library().panel("layer_history")?;
        // Another run's damage must not cost this one its report.
        if let Ok(page) = engines.together(&runs, |it| Page::read(it.report_with(panel, &runs, &[("layer", layer)])?)) {
            document.section(panel.directive("title").unwrap_or_default(), page, &Look::of(panel));
        }
    }
    Ok(())
}
