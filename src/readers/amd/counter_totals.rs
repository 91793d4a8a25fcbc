//! Adds up `layer_counters` over the steady inferences as its rows go by. Millions of rows become
//! thousands, and those are all that the reports need.

use indexmap::IndexSet;

use crate::error::Result;
use crate::model::tables::{CounterRow, CounterTotalRow};
use crate::model::{Execution, Timeline};
use crate::table::Tables;

pub(super) struct CounterWriter<'t> {
    pub(super) tables: &'t mut Tables,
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
        Self { tables, counters: IndexSet::new(), by_layer: Vec::new() }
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
            self.counters.insert_full((names, [row.tile_col, row.tile_row])).0
        });
        let totals = grown_to(&mut self.by_layer, during.map_or(0, |(_, execution)| execution.layer as usize + 1));
        let total = grown_to(totals, at)
            .get_or_insert_with(|| Total { layer: row.layer.map(str::to_owned), ..Total::default() });
        if during.is_none_or(|(timeline, execution)| timeline.is_steady(execution.inference)) {
            total.executions += 1;
            total.cycles = total.cycles.saturating_add(row.cycles);
            total.window_cycles = total.window_cycles.saturating_add(row.window_cycles);
            total.bytes = row.bytes.map(|bytes| bytes.saturating_add(total.bytes.unwrap_or(0)));
            total.is_partial |= row.is_partial;
        }
        self.tables.push(row)
    }

    pub(super) fn write_totals(self) -> Result<()> {
        let Self { tables, counters, by_layer } = self;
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

fn grown_to<T: Default>(items: &mut Vec<T>, at: usize) -> &mut T {
    if items.len() <= at {
        items.resize_with(at + 1, T::default);
    }
    &mut items[at]
}
