//! One layer in full.

use maud::{Markup, html};

use super::{Site, Tab, address};
use crate::engine::Value;
use crate::error::Result;
use crate::render::Page;
use crate::render::html::Width::{Full, Half};
use crate::render::html::{self, NO_LINK, Trend};

impl Site<'_> {
    /// Leads from a row to its layer's page. An exported file has only the table of layers.
    pub(super) fn to_layer(&self) -> impl Fn(&Page, &[Value]) -> Option<String> {
        move |page, row| match page.get(row, "layer") {
            Value::Text(layer) if self.is_served => Some(self.address_with(Tab::Layer, &[("layer", layer)])),
            _ => self.finds(Tab::Performance, "layer")(page, row),
        }
    }

    pub(super) fn layer(&self) -> Result<Markup> {
        let Some(run) = &self.run else { return Ok(html! {}) };
        let name = self.engine.find_layer(run, self.parameter("layer"))?;
        let panel = |panel| self.panel_about(panel, &[("run", run)], &[("layer", &name)], usize::MAX);
        let numbers = [
            ("median_us", "Median"),
            ("mean_us", "In an average inference"),
            ("share_pct", "Share of layer time"),
            ("min_us", "Shortest"),
            ("p95_us", "95th percentile"),
            ("max_us", "Longest"),
            ("macs", "MACs"),
            ("bytes", "Bytes"),
        ];
        let facts = [
            ("op_type", "Operator"),
            ("device", "Device"),
            ("kernel", "Kernel"),
            ("block", "Block"),
            ("shapes", "Shapes"),
        ];
        let about = |page: &Page| html! { (html::tiles(page, &numbers)) (html::facts(page, &facts)) };
        let spread = Trend { x: ("place", "steady inference"), y: "self_us", coloured_by: "" };

        let recent = self.engine.store().snapshot()?.recent_of_its_model(run)?;
        let among = Vec::from_iter(recent.iter().map(|run| ("run", run)));
        // Another run's damage must not cost this one its page.
        let history =
            (among.len() > 1).then(|| self.panel_about("layer_history", &among, &[("layer", &name)], usize::MAX).ok());
        let in_that_run = |page: &Page, row: &[Value]| {
            Some(address(Tab::Layer, &[("run", &page.get(row, "run_id").to_text()), ("layer", &name)]))
        };
        Ok(html! {
            (panel("layer")?.titled(&html::cell("layer", &Value::Text(name.clone()))).show(Full, |page| html::per_group(page, &["timeline"], about)))
            (panel("layer_spread")?.show(Half, |page| html::per_group(page, &["timeline"], |page| spread.draw(page, Half, NO_LINK))))
            @if let Some(history) = history.flatten() { (history.show(Half, |page| html::table(page, &history.look(), &in_that_run, &[]))) }
            (panel("own_nodes")?.table(NO_LINK))
            (panel("neighbours")?.table(&self.to_layer()))
        })
    }
}
