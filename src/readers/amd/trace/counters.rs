//! Adds up one unit's intervals per layer window, under the names that dtrace's counters get too.

use std::collections::BTreeMap;
use std::ops::Range;

use super::slots::{Plan, STALLS, Slot};
use super::windows::Windows;
use crate::error::Result;
use crate::model::tables::CounterRow;
use crate::readers::amd::counter_names::{self, RUNNING, STALL, TOTAL};
use crate::readers::amd::counter_totals::{Bookmark, CounterWriter};
use crate::readers::amd::parse::aie_events::{Channel, Module, Unit};

/// The slot that is high whenever any traced stall is.
pub(super) const ANY_STALL: usize = 8;

/// What a counter adds up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    Slot(usize),
    /// The lock stalls that the port in this slot ended.
    WokenBy(usize),
    /// The time that the trace covers.
    Coverage,
}

const SIGNALS: usize = 18;

impl Signal {
    fn index(self) -> usize {
        match self {
            Self::Slot(slot) => slot,
            Self::WokenBy(slot) => ANY_STALL + 1 + slot,
            Self::Coverage => SIGNALS - 1,
        }
    }
}

struct Counter {
    signal: Signal,
    name: String,
    channel: Option<String>,
    bookmark: Bookmark,
}

pub(super) struct Tally {
    unit: Unit,
    counters: Vec<Counter>,
    /// The slots that hold a core's stalls.
    pub(super) stall_mask: u8,
    is_stall_partial: bool,
    port_bytes: Option<i64>,
    by_window: BTreeMap<usize, [i64; SIGNALS]>,
    /// Intervals come in order of their ends, so nearly all lie within the window of the last. Its sums
    /// since then are not yet in `by_window`.
    latest: Option<(usize, Range<i64>, [i64; SIGNALS])>,
}

impl Tally {
    pub(super) fn new(unit: Unit, plan: &Plan) -> Self {
        let stalls = STALLS.map(|(event, _)| plan.slot_of(event).filter(|_| plan.counts_core));
        let mut tally = Self {
            unit,
            counters: Vec::new(),
            stall_mask: stalls.iter().flatten().fold(0, |mask, slot| mask | 1 << slot),
            is_stall_partial: stalls[0].is_none() && stalls[1..].contains(&None),
            port_bytes: plan.port_bytes,
            by_window: BTreeMap::new(),
            latest: None,
        };
        if plan.counts_core {
            tally.count(Signal::Coverage, TOTAL, None);
            tally.count(Signal::Slot(ANY_STALL), STALL, None);
        }
        for (at, slot) in plan.slots.iter().enumerate().filter(|(at, _)| plan.edges.is_none_or(|(_, fall)| fall != *at))
        {
            let Some(event) = &slot.event else { continue };
            let as_stall =
                STALLS.iter().find(|(stall, _)| stall == event && plan.counts_core).map(|(_, counter)| *counter);
            let channel = slot.channel.filter(|_| unit.module == Module::Shim);
            let name = as_stall.or_else(|| shim_counter(slot, channel?)).unwrap_or(event);
            tally.count(Signal::Slot(at), name, channel);
            if stalls[4].is_some() && slot.monitor("RUNNING").is_some() {
                slot.channel
                    .and_then(counter_names::operand_wait)
                    .into_iter()
                    .for_each(|name| tally.count(Signal::WokenBy(at), name, None));
            }
        }
        tally
    }

    fn count(&mut self, signal: Signal, name: &str, channel: Option<Channel>) {
        let channel = channel.map(|channel| channel.name_on(self.unit.module));
        if !self.counters.iter().any(|counter| counter.name == name && counter.channel == channel) {
            self.counters.push(Counter { signal, name: name.to_owned(), channel, bookmark: Bookmark::default() });
        }
    }

    #[inline]
    pub(super) fn add(&mut self, signal: Signal, cycles: Range<i64>, windows: &Windows) {
        match &mut self.latest {
            Some((_, range, sums)) if range.start <= cycles.start && cycles.end <= range.end => {
                sums[signal.index()] += cycles.end - cycles.start;
            }
            _ if self.counters.is_empty() => {}
            _ => self.add_elsewhere(signal, cycles, windows),
        }
    }

    #[cold]
    fn add_elsewhere(&mut self, signal: Signal, cycles: Range<i64>, windows: &Windows) {
        self.settle();
        for (window, shared) in windows.clip(cycles) {
            self.by_window.entry(window).or_default()[signal.index()] += shared;
            self.latest = Some((window, windows.range(window), [0; SIGNALS]));
        }
    }

    fn settle(&mut self) {
        if let Some((window, _, recent)) = self.latest.take() {
            self.by_window.entry(window).or_default().iter_mut().zip(recent).for_each(|(sum, more)| *sum += more);
        }
    }

    /// Writes the windows before `first_open`, to which nothing more can be added.
    #[cold]
    pub(super) fn write(&mut self, first_open: usize, windows: &Windows, out: &mut CounterWriter) -> Result<()> {
        self.settle();
        let open = self.by_window.split_off(&first_open);
        for (window, sums) in std::mem::replace(&mut self.by_window, open) {
            let execution = windows.execution(window);
            for Counter { signal, name, channel, bookmark } in &mut self.counters {
                let cycles = sums[signal.index()];
                let row = CounterRow {
                    timeline: Some(&windows.timeline.name),
                    inference: execution.map(|execution| execution.inference as i32),
                    layer: execution.map(|execution| windows.timeline.layer_name(execution)),
                    execution_id: execution.map(|_| windows.timeline.execution_id(window as u32)),
                    tile_col: Some(self.unit.col),
                    tile_row: Some(self.unit.row),
                    channel: channel.as_deref(),
                    counter: name,
                    cycles,
                    window_cycles: sums[Signal::Coverage.index()],
                    bytes: self.port_bytes.filter(|_| name == RUNNING).map(|bytes| bytes * cycles),
                    is_partial: name == STALL && self.is_stall_partial,
                    source: "trace",
                    module: Some(self.unit.module.as_str()),
                    dump: None,
                    sample: None,
                };
                out.push(bookmark, &row, execution.map(|execution| (windows.timeline, execution)))?;
            }
        }
        Ok(())
    }
}

/// The event under the name that a dtrace script gives it.
fn shim_counter(slot: &Slot, channel: Channel) -> Option<&'static str> {
    let event = slot.event.as_deref()?.to_lowercase();
    let name = if slot.monitor("RUNNING").is_some() {
        "r"
    } else if slot.monitor("STALLED").is_some() {
        "s"
    } else if event.contains("_stalled_lock") {
        "lock"
    } else {
        event.rsplit_once(|c: char| c.is_ascii_digit())?.1.trim_start_matches('_')
    };
    counter_names::of_shim(name, channel)
}
