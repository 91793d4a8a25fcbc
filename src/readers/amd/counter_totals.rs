//! Adds up `layer_counters` over the steady inferences as its rows go by. Millions of rows become
//! thousands, and those are all that the reports need.

use indexmap::IndexSet;

use crate::error::Result;
use crate::model::tables::{CounterRow, CounterTotalRow};
use crate::model::{Execution, Timeline};
use crate::table::Tables;

pub(super) struct CounterWriter<'t> {
    pub(super) tables: &'t mut Tables,
    pub(super) totals: Totals,
}

#[derive(Default)]
pub(super) struct Totals {
    counters: IndexSet<Key>,
    /// First for no layer, and then by layer; within each, by counter. Rows come in that order.
    by_layer: Vec<Vec<Option<Total>>>,
}

/// Where one counter's totals are. Its writer keeps this, to save a search per row.
#[derive(Default)]
pub(super) struct Bookmark(Option<usize>);

/// The timeline, the channel, the counter and the module; and the tile.
type Key = ([Option<String>; 4], [Option<i32>; 2]);

#[derive(Default)]
struct Total {
    layer: Option<String>,
    executions: i64,
    cycles: i64,
    window_cycles: i64,
    bytes: Option<i64>,
    is_partial: bool,
}

impl<'t> CounterWriter<'t> {
    pub(super) fn new(tables: &'t mut Tables) -> Self {
        Self { tables, totals: Totals::default() }
    }

    /// `during` is the execution that the row names.
    pub(super) fn push(
        &mut self,
        bookmark: &mut Bookmark,
        row: &CounterRow,
        during: Option<(&Timeline, &Execution)>,
    ) -> Result<()> {
        let at = *bookmark.0.get_or_insert_with(|| {
            let names = [row.timeline, row.channel, Some(row.counter), row.module].map(|name| name.map(str::to_owned));
            self.totals.counters.insert_full((names, [row.tile_col, row.tile_row])).0
        });
        let totals =
            grown_to(&mut self.totals.by_layer, during.map_or(0, |(_, execution)| execution.layer as usize + 1));
        let total = grown_to(totals, at)
            .get_or_insert_with(|| Total { layer: row.layer.map(str::to_owned), ..Total::default() });
        if during.is_none_or(|(timeline, execution)| timeline.is_steady(execution.inference)) {
            let CounterRow { cycles, window_cycles, bytes, is_partial, .. } = *row;
            total.add(&Total { layer: None, executions: 1, cycles, window_cycles, bytes, is_partial });
        }
        self.tables.push(row)
    }

    pub(super) fn write_totals(self) -> Result<()> {
        let Self { tables, totals: Totals { counters, by_layer } } = self;
        for totals in &by_layer {
            for (([timeline, channel, counter, module], [tile_col, tile_row]), total) in counters.iter().zip(totals) {
                let Some(total) = total else { continue };
                let if_steady = |sum: i64| (total.executions > 0).then_some(sum);
                tables.push(&CounterTotalRow {
                    timeline: timeline.as_deref(),
                    layer: total.layer.as_deref(),
                    tile_col: *tile_col,
                    tile_row: *tile_row,
                    channel: channel.as_deref(),
                    counter: counter.as_deref().unwrap_or_default(),
                    module: module.as_deref(),
                    executions: total.executions,
                    cycles: if_steady(total.cycles),
                    window_cycles: if_steady(total.window_cycles),
                    bytes: total.bytes,
                    is_partial: total.is_partial,
                })?;
            }
        }
        Ok(())
    }
}

impl Totals {
    /// Takes in what another thread has added up.
    pub(super) fn add(&mut self, other: Self) {
        let places = Vec::from_iter(other.counters.into_iter().map(|key| self.counters.insert_full(key).0));
        for (layer, totals) in other.by_layer.into_iter().enumerate() {
            for (&at, total) in places.iter().zip(totals).filter_map(|(at, total)| Some((at, total?))) {
                match grown_to(grown_to(&mut self.by_layer, layer), at) {
                    Some(own) if total.executions > 0 => own.add(&total),
                    Some(_) => {}
                    none => *none = Some(total),
                }
            }
        }
    }
}

impl Total {
    #[inline]
    fn add(&mut self, other: &Self) {
        self.executions += other.executions;
        self.cycles = self.cycles.saturating_add(other.cycles);
        self.window_cycles = self.window_cycles.saturating_add(other.window_cycles);
        self.bytes = other.bytes.map(|bytes| bytes.saturating_add(self.bytes.unwrap_or(0)));
        self.is_partial |= other.is_partial;
    }
}

fn grown_to<T: Default>(items: &mut Vec<T>, at: usize) -> &mut T {
    if items.len() <= at {
        items.resize_with(at + 1, T::default);
    }
    &mut items[at]
}
