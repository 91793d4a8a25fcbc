//! The timeline of one inference, and the means to choose another.

use maud::{Markup, html};

use super::{Site, Tab};
use crate::engine::Value;
use crate::error::{Error, Result};
use crate::render::Page;
use crate::render::html::{self, Trend, Width};
use crate::store::RunId;
use crate::wording::thousands;

/// About 6 MB of page. Inferences and layers come first, so only traced events are ever cut.
const MOST_SLICES: usize = 250_000;

impl Site<'_> {
    pub(super) fn timeline_and_latency(&self) -> Result<(Markup, Markup)> {
        let (run, captures) = (self.run.as_ref().map_or("", RunId::as_str), self.panel("captures")?.page);
        let members: Vec<String> = captures.rows.iter().map(|row| captures.get(row, "member_id").to_text()).collect();
        let at = members.iter().position(|member| Some(member.as_str()) == self.parameter("member")).unwrap_or(0);
        let about = |column| captures.rows.get(at).map_or("0".to_owned(), |row| captures.get(row, column).to_text());
        let member = members.get(at).map_or(run, String::as_str);
        let inference = self.parameter("inference").map_or_else(|| about("typical_inference"), str::to_owned);
        let last = about("last_inference");
        if !inference.parse::<u32>().is_ok_and(|number| last.parse().is_ok_and(|last| number <= last)) {
            return Err(Error::new(format!("{member} has no inference {inference}"))
                .help(format!("give a number from 0 to {last}")));
        }

        let runs = Vec::from_iter(self.run.iter().map(|run| ("run", run)));
        let mut timeline =
            self.panel_about("timeline", &runs, &[("member", member), ("inference", &inference)], MOST_SLICES)?;
        timeline.is_always_shown = self.is_served && self.parameter("inference").is_some() && !members.is_empty();
        // Another capture has other inferences, so its own typical one is shown.
        let of_member = |name| self.address_with(Tab::Performance, &[("member", name), ("inference", "")]);
        timeline.lead = html! {
            @if !self.is_served {
                p.lead { "Inference " (inference) " of " (member) }
            } @else if !members.is_empty() {
                form.lead action=(Tab::Performance.path()) autocomplete="off" {
                    (self.carried_fields(&["member", "inference"]))
                    label { "Inference " input type="number" name="inference" value=(inference) min="0" max=(last) required; }
                    @if members.len() > 1 {
                        label { "of " select name="member" { @for name in &members { option value=(name) data-address=(of_member(name)) selected[name == member] { (name) } } } }
                    }
                    button { "Show" }
                }
            }
            @if timeline.page.rows.len() == MOST_SLICES {
                p.footnote { "Only the first " (thousands(MOST_SLICES as i128)) " intervals are here, so some tiles are missing. " code { "vaisql export perfetto" } " has them all." }
            }
        };

        let mut latency = self.panel("inferences")?.titled("Latency per inference");
        latency.page = latency.page.take_rows(|page, row| page.get(row, "member_id").to_text() == member);
        let shifts = self.panel("shifts")?.page;
        let to_inference = |page: &Page, row: &[Value]| {
            let is_own = |own: &&Vec<Value>| {
                ["member_id", "timeline"].iter().all(|key| shifts.get(own, key) == page.get(row, key))
            };
            let shift = shifts.rows.iter().find(is_own).and_then(|own| shifts.get(own, "shift").as_f64());
            let number = (page.get(row, "inference").as_f64()? + shift.unwrap_or(0.0)).to_string();
            self.is_served.then(|| self.address_with(Tab::Performance, &[("member", member), ("inference", &number)]))
        };
        let trend = Trend { x: ("inference", "inference"), y: "duration_us", coloured_by: "status" };
        let draw =
            |page: &Page| html::per_group(page, &["timeline"], |page| trend.draw(page, Width::Half, &to_inference));
        Ok((timeline.show(Width::Full, html::timeline), latency.show(Width::Half, draw)))
    }
}
