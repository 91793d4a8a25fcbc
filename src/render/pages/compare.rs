//! This run against a base.

use maud::{Markup, html};

use super::panel::Panel;
use super::{Site, Tab, address};
use crate::engine::Value;
use crate::error::Result;
use crate::render::html::{self, Bars, NO_LINK, Width};
use crate::render::{self, Page};
use crate::store::{Entry, RunId};

impl Site<'_> {
    /// The one that the address names.
    pub(super) fn base(&self) -> Result<Option<RunId>> {
        let held = self.engine.store().snapshot()?;
        self.parameter("base").zip(self.run.as_ref()).map(|(selector, run)| held.select_base(selector, run)).transpose()
    }

    pub(super) fn comparing(&self, panel: &str, base: &RunId, candidate: &RunId) -> Result<Panel<'_>> {
        self.panel_about(panel, &[("base", base), ("candidate", candidate)], &[], usize::MAX)
    }

    pub(super) fn compare(&self) -> Result<Markup> {
        let (held, chosen) = (self.engine.store().snapshot()?, self.base()?);
        let base = match (&chosen, &self.run) {
            (None, Some(run)) => held.base_of(run)?,
            _ => chosen.clone(),
        };
        // A base that the user chose stays for the candidates of its model. Any other candidate gets its own.
        let model = chosen.as_ref().map(|base| held.run(base)).transpose()?.map(|base| base.model);
        let to_candidate = |run: &Entry| {
            let kept =
                chosen.as_ref().filter(|_| model.as_ref() == Some(&run.model)).map(|base| ("base", base.as_str()));
            address(Tab::Compare, &Vec::from_iter(kept.into_iter().chain([("candidate", run.id.as_str())])))
        };
        let menus = html! {
            @if self.is_served {
                div.panel.lead {
                    label { "Base " (self.run_menu("base", base.as_ref(), |run| self.address_with(Tab::Compare, &[("base", run.id.as_str())]))?) }
                    label { "Candidate " (self.run_menu("candidate", self.run.as_ref(), to_candidate)?) }
                }
            }
        };
        let Some((base, candidate)) = base.as_ref().zip(self.run.as_ref()) else {
            let advice =
                "Choose two runs. Runs that were ingested with the same `--model NAME` are paired by themselves.";
            return Ok(html! { (menus) div.panel { p.empty { (html::prose(advice)) } } });
        };

        let panel = |name| self.comparing(name, base, candidate);
        let gate = panel("gate")?;
        let outcome = gate.show(Width::Full, |page| {
            let [outcome, reason] = ["outcome", "reason"].map(|column| page.get(&page.rows[0], column).to_text());
            let words = [("pass", "Passed"), ("fail", "Failed")]
                .iter()
                .find(|(own, _)| *own == outcome)
                .map_or("Undecided", |it| it.1);
            html! { p.outcome data-outcome=(outcome) { strong { (words) ": " } (html::prose(&reason)) "." } }
        });
        if gate.page.rows.iter().any(|row| gate.page.get(row, "has_failed").to_text() == "true") {
            return Ok(html! { (menus) (outcome) (panel("differences")?.optional().table(NO_LINK)) });
        }
        let numbers = [("base_us", "Base"), ("candidate_us", "Candidate"), ("change_pct", "Change")];
        let verdict = |page: &Page, row: &[Value]| {
            html! {
                p.verdict data-verdict=(page.get(row, "verdict").to_text()) { (render::verdict(page, row, base.as_str(), candidate.as_str())) }
                p { (render::printable(&render::grounds(page, row))) }
                (html::tiles(&Page::new(page.columns.clone(), vec![row.to_vec()]), &numbers))
            }
        };
        let changes = Bars {
            coloured_by: Some("verdict"),
            remark: Some("standing"),
            most_rows: usize::MAX,
            ..Bars::of("layer", "change_us")
        };
        let to_row = |page: &Page, row: &[_]| {
            let (find, tab) = (html::cell("layer", page.get(row, "place")), Tab::Compare.path());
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
            (outcome)
            (verdicts.show(Width::Full, |page| html! { @for row in headlines { div.group { (verdict(page, row)) } } }))
            @if headlines.len() < verdicts.page.rows.len() { (panel("verdicts")?.table(NO_LINK)) }
            (caveats.show(Width::Full, |page| html! { @for row in &page.rows { p { (html::cell("caveat", &row[0])) } } }))
            (side_by_side)
            (panel("explaining_layers")?.bars(Width::Full, changes, &to_row))
            (panel("moves")?.optional().table(NO_LINK))
            (panel("differences")?.optional().table(NO_LINK))
            (panel("compared_layers")?.main_table(NO_LINK))
        })
    }
}
