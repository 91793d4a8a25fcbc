//! The second pass over a trace: frames in, rows out.
//!
//! `woken_by` rests on one fact. A DMA channel releases its lock when its buffer is complete, so a
//! core's lock stall ends a few cycles after the port that it waited for stops running: 5 to 9
//! cycles in the real traces examined.

use std::collections::BTreeMap;
use std::ops::Range;

use super::counters::{ANY_STALL, Signal, Tally};
use super::slots::Plan;
use super::survey;
use super::windows::Windows;
use crate::error::Result;
use crate::readers::amd::counter_totals::CounterWriter;
use crate::readers::amd::parse::aie_events::Unit;
use crate::readers::amd::parse::aie_trace::{Ended, Frame, Intervals, Mode, Start, slots};
use crate::readers::amd::tables::{AieEventRow, AiePcEventRow, AieSegmentRow};

/// The most cycles from a port's last one to the end of the stall it ended. A shorter stall is the
/// lock's own latency.
const WAKE_CYCLES: i64 = 16;

pub(super) struct Writer<'a, 't> {
    units: foldhash::HashMap<Unit, (Intervals, UnitRows)>,
    segments_so_far: &'a mut BTreeMap<Unit, i32>,
    sink: Sink<'a, 't>,
    /// Each segment starts after the one before, so earlier windows can be written.
    is_in_order: bool,
}

/// The decoder cannot be stopped, so the first failure is kept and later rows are dropped.
struct Sink<'a, 't> {
    windows: &'a Windows<'a>,
    out: &'a mut CounterWriter<'t>,
    outcome: Result<()>,
}

struct UnitRows {
    unit: Unit,
    plan: Plan,
    channels: [Option<String>; 8],
    lock_slot: Option<usize>,
    port_mask: u16,
    tally: Tally,
    segment: Segment,
}

/// The state of the segment being read. Cycles count from its start.
#[derive(Default)]
struct Segment {
    number: i32,
    start: Option<Start>,
    /// Its start on the timeline's clock.
    base: i64,
    pc_frames: i64,
    /// The port whose burst ended last, and when.
    last_burst: Option<(usize, i64)>,
    /// Since when the stall behind the edge events has been high.
    risen_at: Option<i64>,
    has_seen_an_edge: bool,
    /// Known only once it ends: the cycle after its last.
    end: Option<i64>,
}

impl<'a, 't> Writer<'a, 't> {
    pub(super) fn new(
        windows: &'a Windows,
        plans: BTreeMap<Unit, Plan>,
        is_in_order: bool,
        segments_so_far: &'a mut BTreeMap<Unit, i32>,
        out: &'a mut CounterWriter<'t>,
    ) -> Self {
        let units = plans.into_iter().map(|(unit, plan)| (unit, (Intervals::default(), UnitRows::new(unit, plan))));
        Self { units: units.collect(), segments_so_far, sink: Sink { windows, out, outcome: Ok(()) }, is_in_order }
    }

    pub(super) fn take(&mut self, unit: Unit, frame: Frame) {
        // A unit that the first pass did not see means that the file changed in between.
        let (Some((intervals, rows)), Ok(())) = (self.units.get_mut(&unit), &self.sink.outcome) else { return };
        let sink = &mut self.sink;
        match frame {
            Frame::Start(start) => {
                let count = self.segments_so_far.entry(unit).or_default();
                rows.segment = Segment {
                    number: *count,
                    start: Some(start),
                    base: start.timer + sink.windows.offset,
                    ..Segment::default()
                };
                *count += 1;
                if self.is_in_order && start.mode == Mode::EventTime {
                    sink.outcome =
                        rows.tally.write(sink.windows.first_after(rows.segment.base), sink.windows, sink.out);
                }
            }
            Frame::Pulses(pulses) => {
                let mask = u16::from(pulses.mask) | u16::from(pulses.mask & rows.tally.stall_mask != 0) << ANY_STALL;
                intervals.add(pulses, mask, &mut |ended| rows.take_intervals(&ended, sink));
            }
            Frame::Pc { mask, pc, cycles } => rows.write_pc_frame(mask, pc, cycles, sink),
            Frame::End { length, is_stopped } => {
                rows.segment.end = Some(length + 1);
                intervals.close(&mut |ended| rows.take_intervals(&ended, sink));
                rows.end_segment(length, is_stopped, sink);
            }
        }
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.sink.outcome.clone()?;
        let mut units: Vec<&mut UnitRows> = self.units.values_mut().map(|(_, rows)| rows).collect();
        units.sort_by_key(|rows| rows.unit);
        units.into_iter().try_for_each(|rows| rows.tally.write(usize::MAX, self.sink.windows, self.sink.out))
    }
}

impl Sink<'_, '_> {
    fn push(&mut self, row: &impl crate::table::Row) {
        if self.outcome.is_ok() {
            self.outcome = self.out.tables.push(row);
        }
    }
}

impl UnitRows {
    fn new(unit: Unit, plan: Plan) -> Self {
        let ports = (0..8).filter(|&slot| plan.slots[slot].monitor("RUNNING").is_some());
        Self {
            unit,
            channels: plan.slots.each_ref().map(|slot| slot.channel.map(|channel| channel.name_on(unit.module))),
            lock_slot: plan.slot_of("LOCK_STALL"),
            port_mask: ports.fold(0, |mask, slot| mask | 1 << slot),
            tally: Tally::new(unit, &plan),
            plan,
            segment: Segment::default(),
        }
    }

    fn take_intervals(&mut self, ended: &Ended, sink: &mut Sink) {
        let is_clipped = self.segment.end == Some(ended.end);
        if let Some(port) = slots(ended.mask & self.port_mask).next() {
            self.segment.last_burst = Some((port, ended.end));
        }
        for (slot, start) in ended.starts() {
            match self.plan.edges {
                Some((rise, _)) if slot == rise => self.segment.risen_at = self.segment.risen_at.or(Some(start)),
                Some((rise, fall)) if slot == fall => self.take_fall(rise, start, sink),
                _ => self.write_interval(slot, start..ended.end, is_clipped, sink),
            }
        }
    }

    /// A fall with no rise before it ends a stall that began before the segment did.
    fn take_fall(&mut self, rise: usize, fall_at: i64, sink: &mut Sink) {
        let is_first = !std::mem::replace(&mut self.segment.has_seen_an_edge, true);
        let risen_at = self.segment.risen_at.take();
        if let Some(start) = risen_at.or(is_first.then_some(1)).filter(|start| *start < fall_at) {
            self.write_interval(rise, start..fall_at, risen_at.is_none(), sink);
        }
    }

    fn write_interval(&mut self, slot: usize, cycles: Range<i64>, is_clipped: bool, sink: &mut Sink) {
        let (length, placed) =
            (cycles.end - cycles.start, self.segment.base + cycles.start..self.segment.base + cycles.end);
        self.tally.add(Signal::Slot(slot), placed.clone(), sink.windows);
        if slot == ANY_STALL {
            return;
        }
        let could_be_woken = Some(slot) == self.lock_slot && length >= WAKE_CYCLES && !is_clipped;
        let waker = self
            .segment
            .last_burst
            .filter(|(_, end)| could_be_woken && cycles.end - end <= WAKE_CYCLES)
            .map(|(port, _)| port);
        if let Some(port) = waker {
            self.tally.add(Signal::WokenBy(port), placed.clone(), sink.windows);
        }
        let (inference, layer) = sink.windows.at(placed.start);
        let timeline = sink.windows.timeline;
        sink.push(&AieEventRow {
            timeline: &timeline.name,
            inference,
            layer,
            tile_col: self.unit.col,
            tile_row: self.unit.row,
            module: self.unit.module.as_str(),
            segment: self.segment.number,
            slot: slot as i32,
            event: self.plan.slots[slot].event.as_deref(),
            start_cycle: placed.start - timeline.origin,
            cycles: length,
            woken_by: waker.and_then(|port| self.plan.slots[port].event.as_deref()),
            channel: self.channels[slot].as_deref(),
            is_clipped,
        });
    }

    fn write_pc_frame(&mut self, mask: u8, pc: u16, cycles: i64, sink: &mut Sink) {
        let timeline = sink.windows.timeline;
        for slot in slots(mask.into()) {
            sink.push(&AiePcEventRow {
                timeline: &timeline.name,
                tile_col: self.unit.col,
                tile_row: self.unit.row,
                module: self.unit.module.as_str(),
                segment: self.segment.number,
                sequence: self.segment.pc_frames,
                slot: slot as i32,
                event: self.plan.slots[slot].event.as_deref(),
                pc: pc.into(),
                cycles,
            });
        }
        self.segment.pc_frames += 1;
    }

    fn end_segment(&mut self, length: i64, is_stopped: bool, sink: &mut Sink) {
        let Some(start) = self.segment.start else { return };
        let (is_timed, offset, timeline) = (start.mode == Mode::EventTime, sink.windows.offset, sink.windows.timeline);
        if let Some(((rise, _), risen_at)) = self.plan.edges.zip(self.segment.risen_at) {
            self.write_interval(rise, risen_at..length + 1, true, sink);
        }
        if is_timed {
            let covered = survey::covered(start, length);
            self.tally.add(Signal::Coverage, covered.start + offset..covered.end + offset, sink.windows);
        }
        sink.push(&AieSegmentRow {
            timeline: &timeline.name,
            tile_col: self.unit.col,
            tile_row: self.unit.row,
            module: self.unit.module.as_str(),
            segment: self.segment.number,
            mode: if is_timed { "event_time" } else { "event_pc" },
            start_timer: start.timer,
            start_cycle: self.segment.base - timeline.origin,
            cycles: is_timed.then_some(length),
            is_stopped,
            is_overrun: start.is_overrun,
        });
    }
}
