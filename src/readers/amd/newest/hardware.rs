//! The newest execution's traces and dumps.
//!
//! These have no process id. What tells executions apart is that the timer files were overwritten
//! and they were not: there can be no more hardware contexts than timer files, and no more dumps or
//! per-inference traces than the timers have inferences.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::NaiveDateTime;

use crate::readers::amd::parse::dtrace;
use crate::readers::amd::parse::file_ids::FileIds;
use crate::readers::amd::{DTRACE_JSON, DTRACE_PYTHON, TRACE, timers};
use crate::readers::{Format, IDLE, Source, keep_only, of_formats};

const DUMPS: [Format; 2] = [DTRACE_PYTHON, DTRACE_JSON];

pub(super) fn skip_older(sources: &mut [&mut Source], timer_files: &[usize]) {
    let all = [TRACE, DUMPS[0], DUMPS[1]];
    if of_formats(sources, &all).next().is_none() {
        return;
    }
    // Not known if a ring has wrapped.
    let counts: Option<Vec<usize>> = timer_files.iter().map(|&at| timers::count_inferences(sources[at])).collect();
    let inferences = counts.and_then(|counts| counts.into_iter().max());

    let mut traces = newest_contexts(sources, &[TRACE], timer_files);
    let first = traces.iter().filter_map(|&at| ids(sources[at]).inference).min().unwrap_or(0).min(1);
    traces.retain(|&at| {
        ids(sources[at]).inference.zip(inferences).is_none_or(|(number, most)| number - first < most as u64)
    });

    let mut dumps = newest_contexts(sources, &DUMPS, timer_files);
    let mut taken = BTreeMap::<Option<u64>, usize>::new();
    dumps.retain(|&at| {
        let taken = taken.entry(ids(sources[at]).ctx).or_default();
        let is_needed = inferences.is_none_or(|inferences| *taken < inferences);
        *taken += if is_needed && inferences.is_some() { executions(sources[at]) } else { 0 };
        is_needed
    });
    keep_only(sources, &all, &[traces, dumps].concat());
}

fn ids(source: &Source) -> FileIds {
    FileIds::of(source.file.name())
}

fn written(source: &Source) -> Option<NaiveDateTime> {
    ids(source).stamp.or(source.file.modified)
}

fn executions(dump: &Source) -> usize {
    let parsed = (dump.format == Some(DTRACE_JSON))
        .then(|| dump.file.stream(|file| Ok(dtrace::parse_json(file, ""))).ok()?.ok());
    parsed.flatten().map_or(1, |dumps| dumps.len())
}

/// The files, newest first, back to the first long pause and of no more contexts than were timed.
fn newest_contexts(sources: &[&mut Source], formats: &[Format], timer_files: &[usize]) -> Vec<usize> {
    let mut files: Vec<usize> = of_formats(sources, formats).collect();
    files.sort_by_cached_key(|&at| Reverse((written(sources[at]), at)));
    // The timers' folder is the working directory, unless the files were sorted into others.
    let timer_folder = timer_files.first().map(|&at| sources[at].file.folder());
    let beside_timers = files.iter().find(|&&at| Some(sources[at].file.folder()) == timer_folder);
    let Some(newest) = beside_timers.or(files.first()).map(|&at| &*sources[at]) else { return files };

    let (mut oldest_kept, mut contexts) = (written(newest), Vec::new());
    files.retain(|&at| {
        let (source, ctx) = (&sources[at], ids(sources[at]).ctx);
        let is_near = oldest_kept.zip(written(source)).is_none_or(|(kept, own)| kept - own <= IDLE);
        let has_room = contexts.contains(&ctx) || timer_files.is_empty() || contexts.len() < timer_files.len();
        let is_kept = source.file.folder() == newest.file.folder() && is_near && has_room;
        if is_kept {
            oldest_kept = written(source).or(oldest_kept);
            contexts.extend((!contexts.contains(&ctx)).then_some(ctx));
        }
        is_kept
    });
    files
}
