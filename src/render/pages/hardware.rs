//! The page for what only one vendor's tool measures.

use maud::{Markup, html};

use super::Site;
use crate::error::Result;
use crate::readers::graphcore::tables::IpuTileRow;
use crate::readers::intel::tables::{NpuTaskRow, OpenvinoCounterRow, VtuneMetricRow};
use crate::readers::qualcomm::tables::QnnOpRow;
use crate::readers::vaitrace::tables::{DpuDdrRow, DpuTimeRow};
use crate::render::Page;
use crate::render::html::Width::{Full, Half};
use crate::render::html::{self, Bars, NO_LINK, Trend};
use crate::table::{Row, Table};

type Section = fn(&Site) -> Result<Markup>;

/// Each is shown if the run has rows in its table.
const SECTIONS: [(&Table, Section); 7] = [
    (DpuTimeRow::TABLE, |site| {
        Ok(html! { (site.panel("dpu")?.table(NO_LINK)) (site.panel("dpu_functions")?.table(NO_LINK)) })
    }),
    (DpuDdrRow::TABLE, |site| Ok(site.panel("dpu_ports")?.table(NO_LINK))),
    (QnnOpRow::TABLE, |site| {
        Ok(html! { (site.panel("hexagon_units")?.table(NO_LINK)) (site.panel("hexagon")?.table(NO_LINK)) })
    }),
    (NpuTaskRow::TABLE, engines),
    (OpenvinoCounterRow::TABLE, |site| Ok(site.panel("fusions")?.table(NO_LINK))),
    (VtuneMetricRow::TABLE, vtune),
    (IpuTileRow::TABLE, ipu),
];

impl Site<'_> {
    pub(super) fn has_hardware_page(&self) -> bool {
        self.sections().next().is_some()
    }

    pub(super) fn hardware(&self) -> Result<Markup> {
        Ok(html! {
            @for section in self.sections() { (section(self)?) }
            @if !self.has_hardware_page() {
                div.panel { p.empty { "This run's files hold nothing beyond what the other pages show." } }
            }
        })
    }

    fn sections(&self) -> impl Iterator<Item = Section> {
        let store = self.engine.store();
        let members = self.run.as_ref().and_then(|run| store.members(run).ok()).unwrap_or_default();
        let has_rows = move |table: &Table| members.iter().any(|member| !store.is_empty(table, member));
        SECTIONS.into_iter().filter(move |(table, _)| has_rows(table)).map(|(_, section)| section)
    }
}

fn engines(site: &Site) -> Result<Markup> {
    let panel = site.panel("engines")?;
    let draw = |page: &Page| html! { (Bars::of("engine", "busy_us").draw(page, Full, NO_LINK)) (html::table(page, &panel.look(), NO_LINK, &[])) };
    Ok(panel.show(Full, |page| html::per_group(page, &["timeline"], draw)))
}

fn vtune(site: &Site) -> Result<Markup> {
    let bars = Bars { parts: &["active_us", "stalled_us", "idle_us"], ..Bars::of("kernel", "total_us") };
    Ok(html! {
        (site.panel("gpu_states")?.optional().bars(Full, bars, NO_LINK))
        @for name in ["gpu", "hotspots", "metrics"] { (site.panel(name)?.optional().table(NO_LINK)) }
    })
}

fn ipu(site: &Site) -> Result<Markup> {
    let trend = Trend { x: ("step", "step"), y: "temporary_bytes", coloured_by: "standing" };
    let map = |page: &Page| html::per_group(page, &["ipu"], |page| html::heat_map(page, "of_fullest_pct", Full));
    let runs = Vec::from_iter(site.run.iter().map(|run| ("run", run)));
    Ok(html! {
        (site.panel("tile_map")?.show(Full, map))
        (site.panel("memory_categories")?.bars(Half, Bars::of("category", "size_bytes"), NO_LINK))
        (site.panel("live_memory")?.show(Half, |page| trend.draw(page, Half, NO_LINK)))
        (site.panel_about("tile_memory", &runs, &[], 20)?.titled("The 20 fullest tiles").table(NO_LINK))
        (site.panel_about("liveness", &runs, &[], 20)?.titled("The 20 steps with the most live memory").table(NO_LINK))
    })
}
