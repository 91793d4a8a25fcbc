//! The pages about one run.

use maud::{Markup, html};

use super::{Site, Tab};
use crate::engine::Value;
use crate::error::Result;
use crate::render::Page;
use crate::render::html::Width::{Full, Half};
use crate::render::html::{self, Bars, NO_LINK};

impl Site<'_> {
    /// Leads from a row to the table of a page, searched for the row's value in `column`.
    pub(super) fn finds(&self, tab: Tab, column: &'static str) -> impl Fn(&Page, &[Value]) -> Option<String> {
        move |page, row| {
            let name = Some(page.get(row, column)).filter(|name| **name != Value::Null)?;
            Some(self.link(tab, Some(&html::cell(column, name))))
        }
    }

    pub(super) fn overview(&self) -> Result<Markup> {
        let numbers = [
            ("p95_us", "95th percentile"),
            ("warmup_us", "Warm-up"),
            ("layer_sum_us", "Sum of the layers"),
            ("frames_per_s", "Frames per second"),
            ("elapsed_us", "Elapsed"),
            ("inferences", "Steady inferences"),
            ("timed_layers", "Timed layers"),
            ("clock_mhz", "Clock"),
            ("basis", "Basis"),
        ];
        let tiles = |page: &Page| {
            let has = |column| *page.get(&page.rows[0], column) != Value::Null;
            let median = if has("measured") { "Median" } else { "Median inference" };
            let latency = if has("median_us") { ("median_us", median) } else { ("mean_us", "Mean") };
            let facts = [("session", "Session"), ("device", "Device"), ("measured", "Measured")];
            html! {
                (html::tiles(page, &[&[latency], &numbers[..]].concat()))
                (html::facts(page, &facts))
            }
        };
        let to_its_layer = |page: &Page, row: &[Value]| {
            let tab = match page.get(row, "code").to_text().as_str() {
                "cpu_split" => Tab::Partitioning,
                "ddr_bound" | "uneven_ddr" | "not_captured" => Tab::Boundness,
                _ => Tab::Performance,
            };
            self.finds(tab, "layer")(page, row)
        };
        let breakdown = |page: &Page| {
            let basis = page.rows.last().map(|row| page.get(row, "reason").to_text()).unwrap_or_default();
            html! { (Bars { coloured_by: Some("part"), ..Bars::of("part", "mean_us") }.draw(page, Half, NO_LINK)) p.footnote { "Basis: " (basis) "." } }
        };
        let by_device = Bars { coloured_by: Some("device"), ..Bars::of("layer", "mean_us") };
        let mut findings = self.panel("findings")?;
        findings.is_always_shown = true;
        Ok(html! {
            (self.panel("summary")?.show(Full, |page| html::per_group(page, &["device", "session", "timeline"], tiles)))
            @for name in ["mixed_shapes", "unprofiled"] { (self.panel(name)?.optional().table(NO_LINK)) }
            (self.panel("breakdown")?.titled("An average inference").show(Half, breakdown))
            (self.panel("slowest_layers")?.bars(Half, by_device, &self.to_layer()))
            (findings.notes(&to_its_layer))
            (self.panel("notes")?.titled("Notes from ingest").optional().notes(NO_LINK))
        })
    }

    pub(super) fn partitioning(&self) -> Result<Markup> {
        let numbers = [
            ("npu_nodes", "Nodes on the NPU"),
            ("cpu_nodes", "Nodes on the CPU"),
            ("npu_subgraphs", "NPU subgraphs"),
            ("macs", "MACs"),
            ("npu_macs_pct", "Of them on the NPU"),
            ("npu_time_pct", "Time in NPU calls"),
            ("offloaded_to", "Offloaded to"),
            ("offloaded_subgraphs", "Its subgraphs"),
            ("offloaded_time_pct", "Time in them"),
        ];
        let nodes = Bars { parts: &["npu_nodes", "cpu_nodes", "other_nodes"], ..Bars::of("op_type", "nodes") };
        let macs = Bars { parts: &["npu_macs", "cpu_macs", "other_macs"], ..Bars::of("op_type", "macs") };
        let to_nodes = self.finds(Tab::Partitioning, "op_type");
        Ok(html! {
            (self.panel("offload")?.titled("Where the model runs").show(Full, |page| html::tiles(page, &numbers)))
            (self.panel("layers_by_device")?.table(NO_LINK))
            (self.panel("nodes_by_operator")?.bars(Half, nodes, &to_nodes))
            (self.panel("macs_by_operator")?.bars(Half, macs, &to_nodes))
            (self.panel("graph")?.show(Full, |page| html::graph(page, html::Colours::ByDevice, &self.finds(Tab::Partitioning, "name"))))
            (self.panel("fallbacks")?.table(NO_LINK))
            (self.panel("nodes")?.main_table(NO_LINK))
        })
    }

    pub(super) fn insights(&self) -> Result<Markup> {
        let (to_layers, to_layer) = (self.finds(Tab::Insights, "op_type"), self.to_layer());
        let if_timed =
            |page: &Page, row: &[Value]| to_layer(page, row).filter(|_| *page.get(row, "mean_us") != Value::Null);
        Ok(html! {
            (self.panel("time_by_operator")?.bars(Half, Bars::of("op_type", "mean_us"), &to_layers))
            (self.panel("work_by_operator")?.bars(Half, Bars::of("op_type", "macs"), &to_layers))
            (self.panel("fused_layers")?.main_table(&if_timed))
        })
    }

    pub(super) fn performance(&self) -> Result<Markup> {
        let by_device = Bars { coloured_by: Some("device"), most_rows: 9, ..Bars::of("op_type", "mean_us") };
        let (timeline, latency) = self.timeline_and_latency()?;
        Ok(html! {
            (timeline)
            (latency)
            (self.panel("operators")?.bars(Half, by_device, &self.finds(Tab::Performance, "op_type")))
            (self.panel("layers")?.main_table(&|page, row| self.to_layer()(page, row).filter(|_| self.is_served)))
        })
    }

    pub(super) fn boundness(&self) -> Result<Markup> {
        let parts = &[
            "compute_cycles",
            "input_wait_cycles",
            "weights_wait_cycles",
            "other_lock_cycles",
            "memory_stall_cycles",
            "stream_stall_cycles",
            "cascade_stall_cycles",
            "unsplit_stall_cycles",
        ];
        let stalls = Bars { parts, most_rows: 30, ..Bars::of("layer", "cycles") };
        let parts = &["read0_gb_per_s", "read1_gb_per_s", "write0_gb_per_s", "write1_gb_per_s"];
        let channels = Bars { parts, ..Bars::of("layer", "gb_per_s") };
        let to_verdict = self.finds(Tab::Boundness, "layer");
        Ok(html! {
            (self.panel("stall_kinds")?.bars(Full, stalls, &to_verdict))
            (self.panel("causes")?.bars(Half, Bars { coloured_by: Some("cause"), ..Bars::of("cause", "mean_us") }, NO_LINK))
            (self.panel("ddr_throughput")?.bars(Half, channels, &to_verdict))
            (self.panel("array")?.show(Full, |page| html::per_group(page, &["timeline"], |page| html::heat_map(page, "waiting_pct", Full))))
            (self.panel("boundness")?.titled("Verdict per layer").main_table(NO_LINK))
            (self.panel("coverage")?.table(NO_LINK))
        })
    }
}
