//! Joins consecutive high cycles into intervals. Nothing in a trace marks a fall: an interval ends
//! when the next frame leaves its slot out, or does not follow at once.

use super::Pulses;

/// The eight slots, and a ninth that a caller can raise to follow a union of them.
const SLOTS: usize = 9;

#[derive(Default)]
pub(crate) struct Intervals {
    open: u16,
    since: [i64; SLOTS],
    end: i64,
}

/// The intervals that end at one cycle.
pub(crate) struct Ended<'a> {
    pub(crate) mask: u16,
    since: &'a [i64; SLOTS],
    /// The first cycle that is low again.
    pub(crate) end: i64,
}

impl Intervals {
    /// Pulses must come in order of time, and intervals then come in order of their ends.
    pub(crate) fn add(&mut self, pulses: Pulses, mask: u16, sink: &mut impl FnMut(Ended)) {
        if pulses.period == 1 {
            return self.raise(mask, pulses.first, pulses.count, sink);
        }
        (0..pulses.count).for_each(|at| self.raise(mask, pulses.first + at * pulses.period, 1, sink));
    }

    pub(crate) fn close(&mut self, sink: &mut impl FnMut(Ended)) {
        self.raise(0, self.end, 0, sink);
    }

    fn raise(&mut self, mask: u16, start: i64, length: i64, sink: &mut impl FnMut(Ended)) {
        let going_on = if start == self.end { self.open & mask } else { 0 };
        if self.open != going_on {
            sink(Ended { mask: self.open & !going_on, since: &self.since, end: self.end });
        }
        slots(mask & !going_on).for_each(|slot| self.since[slot] = start);
        (self.open, self.end) = (mask, start + length);
    }
}

impl Ended<'_> {
    /// Each slot, with its interval's first cycle.
    pub(crate) fn starts(&self) -> impl Iterator<Item = (usize, i64)> {
        slots(self.mask).map(|slot| (slot, self.since[slot]))
    }
}

/// The slots in a mask, in order.
pub(crate) fn slots(mask: u16) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
