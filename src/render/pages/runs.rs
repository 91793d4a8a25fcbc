//! Every run, and each model's history.

use maud::{Markup, html};

use super::{Site, Tab, address};
use crate::engine::Value;
use crate::error::Result;
use crate::render::Page;
use crate::render::html::{self, Trend, Width};
use crate::store::RunId;

impl Site<'_> {
    pub(super) fn runs(&self) -> Result<Markup> {
        let (page, warning) = self.engine.store().sparing_sound_runs(&[], |runs| self.runs_among(runs));
        Ok(html! { @if let Some(warning) = &warning { div.panel { (html::error(warning)) } } (page?) })
    }

    /// Among all, if none is given.
    fn runs_among(&self, runs: &[&RunId]) -> Result<Markup> {
        let among = Vec::from_iter(runs.iter().map(|run| ("run", *run)));
        let to_run =
            |page: &Page, row: &[Value]| Some(address(Tab::Overview, &[("run", &page.get(row, "run_id").to_text())]));
        let mut runs = self.panel_about("runs", &among, &[], usize::MAX)?.titled("Newest first");
        runs.page.rows.reverse();
        let table = |page: &Page| {
            html! {
                form action=(Tab::Compare.path()) autocomplete="off" {
                    (html::table(page, &runs.look(), &to_run, &["base", "candidate"]))
                    p.actions { button.primary { "Compare the two" } }
                }
            }
        };

        let history = self.panel_about("latency_history", &among, &[], usize::MAX)?;
        let models =
            history.page.rows.chunk_by(|a, b| history.page.get(a, "series") == history.page.get(b, "series")).count();
        let width = if models > 1 { Width::Half } else { Width::Full };
        let trend = Trend { x: ("place", "run"), y: "median_us", coloured_by: "verdict" };
        let to_change =
            |page: &Page, row: &[Value]| match ["verdict", "previous_run_id", "run_id"].map(|it| page.get(row, it)) {
                [Value::Text(_), Value::Text(base), Value::Text(run)] => {
                    Some(address(Tab::Compare, &[("base", base), ("candidate", run)]))
                }
                _ => to_run(page, row),
            };
        let charts = |page: &Page| html! { div.columns[models > 1] data-follows="runs" { (html::per_group(page, &["series"], |page| trend.draw(page, width, &to_change))) } };
        let mut slower = self.panel_about("slower_models", &among, &[], usize::MAX)?;
        slower.is_always_shown = true;
        Ok(
            html! { @if models > 0 { (slower.table(&to_change)) } (runs.show(Width::Full, table)) (history.show(Width::Full, charts)) },
        )
    }
}
