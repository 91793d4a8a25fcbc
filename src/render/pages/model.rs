//! The model: where its time and its work lie, why, and what a change could save.

use maud::{Markup, html};

use super::{Site, Tab};
use crate::error::Result;
use crate::render::Page;
use crate::render::html::Width::Full;
use crate::render::html::{self, Colours, NO_LINK};

impl Site<'_> {
    pub(super) fn model(&self) -> Result<Markup> {
        let numbers = [
            ("nodes", "Nodes"),
            ("parameters", "Parameters"),
            ("weight_bytes", "Weights"),
            ("macs", "MACs"),
            ("linked_time_pct", "Time linked to nodes"),
            ("macs_time_pct", "Time with MACs"),
        ];
        let about = |page: &Page| {
            let [file, inputs] = ["file", "inputs"].map(|column| html::cell(column, page.get(&page.rows[0], column)));
            html! { (html::tiles(page, &numbers)) p.footnote { (file) ", with " (inputs) } }
        };
        let (to_layer, to_block) = (self.to_layer(), self.finds(Tab::Model, "block"));
        let plot =
            |page: &Page| html::per_group(page, &["timeline", "device"], |page| html::roofline(page, Full, &to_layer));
        Ok(html! {
            (self.panel("model")?.show(Full, |page| html::per_group(page, &["file"], about)))
            (self.panel("icicle")?.show(Full, |page| html::per_group(page, &["timeline"], |page| html::icicle(page, &to_block))))
            (self.panel("repeats")?.optional().table(NO_LINK))
            (self.panel("roofline_plot")?.show(Full, plot))
            (self.panel("roofs")?.optional().table(NO_LINK))
            (self.panel("whatif")?.table(NO_LINK))
            (self.panel("model_graph")?.show(Full, |page| html::graph(page, Colours::ByTime, NO_LINK)))
            (self.panel("blocks")?.titled("All blocks").main_table(NO_LINK))
        })
    }
}
