//! The second pass over a trace: frames in, rows out.
//!
//! `woken_by` rests on one fact. A DMA channel releases its lock when its buffer is complete, so a
//! core's lock stall ends a few cycles after the port that it waited for stops running: 5 to 9
//! cycles in the real traces examined.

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
use crate::table::{Likeness, Row};

/// The most cycles from a port's last one to the end of the stall it ended. A shorter stall is the
/// lock's own latency.
const WAKE_CYCLES: i64 = 16;
const INTERVALS_AT_A_TIME: usize = 8192;

pub(super) struct Writer<'a, 't> {
    /// In order.
    units: Vec<(Intervals, UnitRows<'a>)>,
    /// The unit of the last frame. A packet holds a dozen.
    last: usize,
    sink: Sink<'a, 't>,
    /// Each segment starts after the one before, so earlier windows can be written.
    is_in_order: bool,
}

/// The decoder cannot be stopped, so the first failure is kept and later rows are dropped.
struct Sink<'a, 't> {
    windows: &'a Windows<'a>,
    out: &'a mut CounterWriter<'t>,
    outcome: Result<()>,
    waiting: Vec<Interval>,
}

/// A row of `aie_events` that is yet to be written.
struct Interval {
    /// A position among the writer's units.
    unit: u16,
    slot: u8,
    waker: Option<u8>,
    is_clipped: bool,
    layer: Option<u32>,
    inference: Option<i32>,
    segment: i32,
    start: i64,
    cycles: i64,
}

struct UnitRows<'a> {
    unit: Unit,
    position: u16,
    plan: &'a Plan,
    segments_so_far: i32,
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
    /// The units come in order, each with its plan and the segments that earlier traces had of it.
    pub(super) fn new(
        windows: &'a Windows,
        units: impl Iterator<Item = (Unit, &'a Plan, i32)>,
        is_in_order: bool,
        out: &'a mut CounterWriter<'t>,
    ) -> Self {
        let rows =
            |(position, (unit, plan, segments))| (Intervals::default(), UnitRows::new(unit, position, plan, segments));
        let sink = Sink { windows, out, outcome: Ok(()), waiting: Vec::new() };
        Self { units: (0..).zip(units).map(rows).collect(), last: 0, sink, is_in_order }
    }

    #[inline]
    pub(super) fn take(&mut self, unit: Unit, frame: Frame) {
        if self.sink.waiting.len() >= INTERVALS_AT_A_TIME {
            self.write_intervals();
        }
        if self.units[self.last].1.unit != unit {
            // A unit that the first pass did not see means that the file changed in between.
            let Ok(position) = self.units.binary_search_by_key(&unit, |(_, rows)| rows.unit) else { return };
            self.last = position;
        }
        let ((intervals, rows), Ok(())) = (&mut self.units[self.last], &self.sink.outcome) else { return };
        let sink = &mut self.sink;
        match frame {
            Frame::Start(start) => {
                rows.segment = Segment {
                    number: rows.segments_so_far,
                    start: Some(start),
                    base: start.timer + sink.windows.offset,
                    ..Segment::default()
                };
                rows.segments_so_far += 1;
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

    /// Returns how many segments each unit has had.
    pub(super) fn finish(mut self) -> Result<Vec<(Unit, i32)>> {
        self.write_intervals();
        self.sink.outcome?;
        self.units
            .iter_mut()
            .try_for_each(|(_, rows)| rows.tally.write(usize::MAX, self.sink.windows, self.sink.out))?;
        Ok(self.units.iter().map(|(_, rows)| (rows.unit, rows.segments_so_far)).collect())
    }

    #[inline(never)]
    fn write_intervals(&mut self) {
        let Sink { windows: Windows { timeline, .. }, out, outcome, waiting } = &mut self.sink;
        let row = |it: &Interval| {
            let UnitRows { unit, plan, channels, .. } = &self.units[usize::from(it.unit)].1;
            let event = |slot: u8| plan.slots[usize::from(slot)].event.as_deref();
            AieEventRow {
                timeline: &timeline.name,
                inference: it.inference,
                layer: it.layer.map(|layer| timeline.layers[layer as usize].name.as_str()),
                tile_col: unit.col,
                tile_row: unit.row,
                module: unit.module.as_str(),
                segment: it.segment,
                slot: it.slot.into(),
                event: event(it.slot),
                start_cycle: it.start,
                cycles: it.cycles,
                woken_by: it.waker.and_then(event),
                channel: channels[usize::from(it.slot)].as_deref(),
                is_clipped: it.is_clipped,
            }
        };
        let likeness = Likeness {
            kind: |it: &Interval| {
                // One word is the quickest to look up.
                let small = u64::from(it.slot) << 5 | u64::from(it.waker.unwrap_or(15)) << 1 | u64::from(it.is_clipped);
                u64::from(it.layer.unwrap_or(u32::MAX)) << 32 | u64::from(it.unit) << 16 | small
            },
            row,
            texts: &[],
            own_columns: ["inference", "segment", "start_cycle", "cycles"],
            numbers: |it: &Interval| {
                [it.inference.map(i64::from), Some(it.segment.into()), Some(it.start), Some(it.cycles)]
            },
        };
        if outcome.is_ok() && !waiting.is_empty() {
            *outcome = out.tables.file(AieEventRow::TABLE).and_then(|file| file.push_alike(waiting, likeness));
        }
        waiting.clear();
    }
}

impl Sink<'_, '_> {
    fn push(&mut self, row: &impl Row) {
        if self.outcome.is_ok() {
            self.outcome = self.out.tables.push(row);
        }
    }
}

impl<'a> UnitRows<'a> {
    fn new(unit: Unit, position: u16, plan: &'a Plan, segments_so_far: i32) -> Self {
        let ports = (0..8).filter(|&slot| plan.slots[slot].monitor("RUNNING").is_some());
        Self {
            unit,
            position,
            segments_so_far,
            channels: plan.slots.each_ref().map(|slot| slot.channel.map(|channel| channel.name_on(unit.module))),
            lock_slot: plan.slot_of("LOCK_STALL"),
            port_mask: ports.fold(0, |mask, slot| mask | 1 << slot),
            tally: Tally::new(unit, plan),
            plan,
            segment: Segment::default(),
        }
    }

    #[inline]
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
        sink.waiting.push(Interval {
            unit: self.position,
            slot: slot as u8,
            waker: waker.map(|port| port as u8),
            is_clipped,
            layer,
            inference,
            segment: self.segment.number,
            start: placed.start - sink.windows.timeline.origin,
            cycles: length,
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

    #[cold]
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
