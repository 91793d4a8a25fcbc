//! Telling the files of one process from those that others left.
//!
//! The runtimes never delete old output, but the files of one process are close in time. The
//! allowances are generous: within them, a stray file becomes a timeline of its own and still does
//! not blend with the others.

use std::collections::HashSet;

use chrono::{NaiveDateTime, TimeDelta};

use super::format::Format;
use super::source::Source;

/// Between files that one process writes as it closes its contexts.
pub(crate) const CLOSING: TimeDelta = TimeDelta::seconds(30);
/// Between one inference and the next, or the last one and the program's exit.
pub(crate) const IDLE: TimeDelta = TimeDelta::minutes(10);

/// The files of one process. Times are on the wall clock of the capturing machine.
pub(crate) struct Sitting<'a> {
    pub(crate) files: Vec<&'a Source>,
    /// A moment at which it was running.
    pub(crate) seen_at: Option<NaiveDateTime>,
    /// Whether it had surely ended by then. That can take reading a whole file.
    pub(crate) is_over_by: Box<dyn Fn(NaiveDateTime) -> bool + 'a>,
}

pub(crate) fn of_formats<'a>(sources: &'a [&mut Source], formats: &'a [Format]) -> impl Iterator<Item = usize> + 'a {
    (0..sources.len()).filter(|&at| sources[at].format.is_some_and(|format| formats.contains(&format)))
}

/// Marks the other files of these formats as skipped.
pub(crate) fn keep_only(sources: &mut [&mut Source], formats: &[Format], kept: &[usize]) {
    let kept: HashSet<&usize> = kept.iter().collect();
    for at in Vec::from_iter(of_formats(sources, formats).filter(|at| !kept.contains(at))) {
        sources[at].is_skipped = true;
    }
}
