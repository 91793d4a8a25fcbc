//! The first page of an exported file: one sheet, for a reader who has never used vaisql.

use maud::{Markup, html};

use super::Site;
use crate::engine::Value;
use crate::error::Result;
use crate::render::html::{self, NO_LINK};
use crate::render::{Look, Page, names, printable};
use crate::store::RunId;

impl Site<'_> {
    pub(super) fn brief(&self) -> Result<Markup> {
        let (headline, actions) = (self.panel("headline")?.page, self.panel("actions")?.page);
        let numbers =
            [("latency_us", "Latency"), ("frames_per_s", "Inferences a second"), ("p95_us", "19 in 20 take at most")];
        // The last timeline is the innermost: an NPU's layers, and not the host's call that holds them.
        let slowest = self.panel("slowest_layers")?.page.groups(&["timeline"]).pop();
        let text = |page: &Page, row: &[Value], column| html::cell(column, page.get(row, column));
        let action = |row: &[Value]| {
            let layer = [text(&actions, row, "layer")];
            text(&actions, row, "action").replace(&layer[0], &names::unwrapped(&layer)[0])
        };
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
                            p { (html::prose(&action(row))) }
                            p.help {
                                (text(&actions, row, "ground"))
                                @if *actions.get(row, "saved_us") != Value::Null { " At stake: up to " (text(&actions, row, "saved_us")) "." }
                            }
                        } }
                    }
                    @if actions.rows.len() > 1 { p.footnote { "Savings can overlap, so they do not add up." } }
                }
                @if let Some(slowest) = slowest {
                    h2 { "The slowest layers" }
                    (slowest_layers(&slowest))
                }
            }
        })
    }

    fn plain_verdict(&self, base: &RunId, candidate: &RunId) -> Result<Markup> {
        let (gate, totals) =
            (self.comparing("gate", base, candidate)?.page, self.comparing("verdict", base, candidate)?.page);
        let of_gate = |column| gate.rows.first().map(|row| gate.get(row, column).to_text()).unwrap_or_default();
        let any = |is_it: &dyn Fn(&str, f64) -> bool| {
            let cells = |row| (totals.get(row, "verdict").to_text(), totals.get(row, "change_pct").as_f64());
            totals.rows.iter().map(|row| cells(row)).any(|(verdict, change)| is_it(&verdict, change.unwrap_or(0.0)))
        };
        let is_faster = !totals.rows.is_empty() && !any(&|verdict, _| verdict != "faster");
        let (verdict, words) = match of_gate("outcome").as_str() {
            "fail" if is_faster => ("undecided", "Faster on the whole, but "),
            "fail" => ("slower", "Worse: "),
            "pass" if any(&|verdict, _| verdict == "faster") => ("faster", "Faster, and "),
            "pass" if any(&|verdict, change| verdict.starts_with("too_") && change < 0.0) => {
                ("same", "The gain may be noise. As far as can be told, ")
            }
            "pass" => ("same", "About the same: "),
            _ if is_faster => ("faster", "Faster on the whole. One doubt remains: "),
            _ => ("undecided", "Cannot tell yet: "),
        };
        // What follows the reason for a doubt is a remedy, for whoever measures.
        let reason = of_gate("reason");
        let reason = reason
            .split_once("; ")
            .filter(|_| !["pass", "fail"].contains(&of_gate("outcome").as_str()))
            .map_or(reason.as_str(), |(reason, _)| reason);
        let numbers = [("base_us", "Before"), ("candidate_us", "Now"), ("change_pct", "Change")];
        Ok(html! {
            p.verdict data-verdict=(verdict) { (words) (printable(reason)) "." }
            @if of_gate("has_failed") != "true" { (html::tiles(&Page::new(totals.columns.clone(), totals.rows.iter().take(1).cloned().collect()), &numbers)) }
        })
    }
}

/// A table has room for whole names, and for the operator: a fused convolution is often named after its Relu.
fn slowest_layers(page: &Page) -> Markup {
    let columns = ["layer", "op_type", "mean_us", "share_pct"];
    let names = names::unwrapped(&Vec::from_iter(page.rows.iter().map(|row| page.get(row, "layer").to_text())));
    let rows = names.into_iter().zip(&page.rows).map(|(name, row)| {
        Vec::from_iter([Value::Text(name)].into_iter().chain(columns[1..].iter().map(|it| page.get(row, it).clone())))
    });
    let look = Look { is_report: true, bar: Some("share_pct"), ..Look::default() };
    html::table(&Page::new(columns.map(str::to_owned).to_vec(), rows.collect()), &look, NO_LINK, &[])
}
