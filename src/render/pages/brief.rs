//! The first page of an exported file: one sheet, for a reader who has never used vaisql.

use maud::{Markup, html};

use super::Site;
use crate::engine::Value;
use crate::error::Result;
use crate::render::html::{self, Bars, NO_LINK, Width};
use crate::render::{Page, printable};
use crate::store::RunId;

impl Site<'_> {
    pub(super) fn brief(&self) -> Result<Markup> {
        let (headline, actions) = (self.panel("headline")?.page, self.panel("actions")?.page);
        let numbers =
            [("latency_us", "Latency"), ("frames_per_s", "Inferences a second"), ("p95_us", "19 in 20 take at most")];
        // The last timeline is the innermost: an NPU's layers, and not the host's call that holds them.
        let slowest = self.panel("slowest_layers")?.page.groups(&["timeline"]).pop();
        let text = |page: &Page, row: &[Value], column| html::cell(column, page.get(row, column));
        Ok(html! {
            div.panel.brief {
                @for paragraph in self.parameter("comment").unwrap_or_default().lines() { p.comment { (printable(paragraph)) } }
                (html::tiles(&headline, &numbers))
                p.footnote { (headline.rows.first().map_or("Nothing in this run is timed per inference.".to_owned(), |row| text(&headline, row, "basis"))) }
                @if let Some((base, run)) = self.base()?.zip(self.run.as_ref()) { h2 { "Against " (base) } (self.plain_verdict(&base, run)?) }
                @if !actions.rows.is_empty() {
                    h2 { "What to do next" }
                    ol.steps {
                        @for row in &actions.rows { li {
                            p { (html::prose(&text(&actions, row, "action"))) }
                            p.help {
                                (text(&actions, row, "ground"))
                                @if *actions.get(row, "saved_us") != Value::Null { " At stake: up to " (text(&actions, row, "saved_us")) "." }
                            }
                        } }
                    }
                }
                @if let Some(slowest) = slowest {
                    h2 { "The slowest layers" }
                    (Bars::of("layer", "mean_us").draw(&slowest, Width::Half, NO_LINK))
                }
            }
        })
    }

    fn plain_verdict(&self, base: &RunId, candidate: &RunId) -> Result<Markup> {
        let (gate, totals) =
            (self.comparing("gate", base, candidate)?.page, self.comparing("verdict", base, candidate)?.page);
        let of_gate = |column| gate.rows.first().map(|row| gate.get(row, column).to_text()).unwrap_or_default();
        let (verdict, words) = match of_gate("outcome").as_str() {
            "fail" => ("slower", "Worse"),
            "pass" if totals.rows.iter().any(|row| totals.get(row, "verdict").to_text() == "faster") => {
                ("faster", "Faster")
            }
            "pass" => ("same", "Not slower"),
            _ => ("undecided", "Cannot tell yet"),
        };
        // What follows the reason for a doubt is a remedy, for whoever measures.
        let reason = of_gate("reason");
        let reason =
            reason.split_once("; ").filter(|_| verdict == "undecided").map_or(reason.as_str(), |(reason, _)| reason);
        let numbers = [("base_us", "Before"), ("candidate_us", "Now"), ("change_pct", "Change")];
        Ok(html! {
            p.verdict data-verdict=(verdict) { (words) ": " (printable(reason)) "." }
            @if of_gate("has_failed") != "true" { (html::tiles(&Page::new(totals.columns.clone(), totals.rows.iter().take(1).cloned().collect()), &numbers)) }
        })
    }
}
