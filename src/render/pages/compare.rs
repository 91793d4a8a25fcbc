//! This run against a base.

use maud::{Markup, html};

use super::{Site, Tab};
use crate::engine::Value;
use crate::error::Result;
use crate::render::html::{self, Bars, NO_LINK, Width};
use crate::render::{self, Page};
use crate::store::RunId;

impl Site<'_> {
    pub(super) fn compare(&self) -> Result<Markup> {
        let base = match self.parameter("base") {
            Some(selector) => Some(self.engine.store().snapshot()?.select(selector)?),
            None => self.run_before()?,
        };
        let menus = html! {
            @if self.is_served {
                form.panel.lead action=(Tab::Compare.path()) {
                    label { "Base " (self.run_menu("base", base.as_ref())?) }
                    label { "Candidate " (self.run_menu("candidate", self.run.as_ref())?) }
                }
            }
        };
        let Some((base, candidate)) = base.as_ref().zip(self.run.as_ref()) else {
            let advice =
                "Choose two runs. Runs that were ingested with the same `--model NAME` are paired by themselves.";
            return Ok(html! { (menus) div.panel { p.empty { (html::prose(advice)) } } });
        };

        let panel = |name| self.panel_about(name, &[("base", base), ("candidate", candidate)], &[], usize::MAX);
        let numbers = [("base_us", "Base"), ("candidate_us", "Candidate"), ("change_pct", "Change")];
        let verdict = |page: &Page, row: &[Value]| {
            html! {
                p.verdict data-verdict=(page.get(row, "verdict").to_text()) { (render::verdict(page, row, base.as_str(), candidate.as_str())) }
                p { (render::printable(&render::grounds(page, row))) }
                (html::tiles(&Page::new(page.columns.clone(), vec![row.to_vec()]), &numbers))
            }
        };
        let changes = Bars { coloured_by: Some("verdict"), most_rows: usize::MAX, ..Bars::of("layer", "change_us") };
        let to_row = |page: &Page, row: &[_]| {
            let (find, tab) = (html::cell("layer", page.get(row, "layer")), Tab::Compare.path());
            Some(format!("#{}", super::encode([("page", tab), ("find", &find)])))
        };
        let tools = panel("tools")?;
        let side_by_side = html! {
            @if !tools.page.rows.is_empty() { (tools.table(NO_LINK)) (panel("blocks_side_by_side")?.table(NO_LINK)) }
        };
        let (verdicts, caveats) = (panel("verdict")?, panel("caveats")?);
        if verdicts.page.rows.is_empty() && !tools.page.rows.is_empty() {
            return Ok(html! { (menus) (side_by_side) });
        }
        let headlines = render::headlines(&verdicts.page);
        Ok(html! {
            (menus)
            (verdicts.show(Width::Full, |page| html! { @for row in headlines { div.group { (verdict(page, row)) } } }))
            @if headlines.len() < verdicts.page.rows.len() { (panel("verdicts")?.table(NO_LINK)) }
            @if !caveats.page.rows.is_empty() { (caveats.show(Width::Full, |page| html! { @for row in &page.rows { p { (html::cell("caveat", &row[0])) } } })) }
            (side_by_side)
            (panel("explaining_layers")?.bars(Width::Full, changes, &to_row))
            (panel("moves")?.table(NO_LINK))
            (panel("differences")?.table(NO_LINK))
            div.found { (panel("compared_layers")?.table(NO_LINK)) }
        })
    }

    /// The run of the same model that was ingested just before this one.
    fn run_before(&self) -> Result<Option<RunId>> {
        let store = self.engine.store().snapshot()?;
        let mut from_here = store.selectable()?.into_iter().rev().skip_while(|run| Some(&run.id) != self.run.as_ref());
        Ok(from_here
            .next()
            .filter(|own| own.model.is_some())
            .and_then(|own| from_here.find(|run| run.model == own.model))
            .map(|run| run.id.clone()))
    }
}
