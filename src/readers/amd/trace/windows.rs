//! The layer executions of a timeline, as windows to clip a trace to.

use std::cell::Cell;
use std::ops::Range;

use crate::model::{Execution, Timeline};

pub(super) struct Windows<'a> {
    pub(super) timeline: &'a Timeline,
    /// Cycles to add to a trace's times to get the timeline's.
    pub(super) offset: i64,
    /// Sorted, with no overlap. Window `n` is execution `n`, unless the trace is unaligned.
    ranges: Vec<Range<i64>>,
    is_aligned: bool,
    /// The last answer of `first_after`, which a dense trace asks for hundreds of times in a row.
    last_found: Cell<usize>,
}

impl<'a> Windows<'a> {
    pub(super) fn of(timeline: &'a Timeline, offset: i64) -> Self {
        Self {
            timeline,
            offset,
            ranges: timeline.executions.iter().map(|it| it.start..it.end).collect(),
            is_aligned: true,
            last_found: Cell::new(0),
        }
    }

    /// One window that holds everything, and is no layer.
    pub(super) fn unaligned(timeline: &'a Timeline, offset: i64) -> Self {
        Self {
            timeline,
            offset,
            ranges: std::iter::once(i64::MIN..i64::MAX).collect(),
            is_aligned: false,
            last_found: Cell::new(0),
        }
    }

    pub(super) fn execution(&self, window: usize) -> Option<&'a Execution> {
        self.timeline.executions.get(window).filter(|_| self.is_aligned)
    }

    pub(super) fn range(&self, window: usize) -> Range<i64> {
        self.ranges[window].clone()
    }

    /// The first window that ends after this cycle.
    #[inline]
    pub(super) fn first_after(&self, cycle: i64) -> usize {
        if !self.ranges.get(self.last_found.get()).is_some_and(|range| range.contains(&cycle)) {
            self.last_found.set(self.ranges.partition_point(|range| range.end <= cycle));
        }
        self.last_found.get()
    }

    /// Each window that the cycles touch, and how many of them lie in it.
    pub(super) fn clip(&self, cycles: Range<i64>) -> impl Iterator<Item = (usize, i64)> {
        let first = self.first_after(cycles.start);
        let touched = (first..).zip(&self.ranges[first..]).take_while(move |(_, range)| range.start < cycles.end);
        touched
            .map(move |(window, range)| (window, range.end.min(cycles.end) - range.start.max(cycles.start)))
            .filter(|(_, shared)| *shared > 0)
    }

    /// The inference and the layer that are running at this cycle.
    #[inline]
    pub(super) fn at(&self, cycle: i64) -> (Option<i32>, Option<u32>) {
        if let Some(execution) = self.execution(self.first_after(cycle)).filter(|execution| execution.start <= cycle) {
            return (Some(execution.inference as i32), Some(execution.layer));
        }
        let inferences = &self.timeline.inferences;
        let next = inferences.partition_point(|inference| inference.end <= cycle);
        (
            inferences.get(next).filter(|inference| self.is_aligned && inference.start <= cycle).map(|_| next as i32),
            None,
        )
    }
}
