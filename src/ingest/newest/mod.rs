//! Picks the newest execution out of a working directory.
//!
//! The runtimes never delete old output. Files of one execution are close in time, so starting
//! from the newest file this walks back for as long as the next older one is near enough. The
//! allowances are generous: within them, a stray file becomes a timeline of its own and still does
//! not blend with the others.

mod hardware;
mod intel;

use std::cmp::Reverse;

use chrono::{NaiveDateTime, TimeDelta};

use super::sources::Source;
use crate::formats::{Format, ort, timers};
use crate::note::Note;
use crate::wording::{count, some_of};

/// Between files that one process writes as it closes its contexts.
const CLOSING: TimeDelta = TimeDelta::seconds(30);
/// Between the end of one session and the start of the next. Process ids alone do not settle
/// it, since a container gives every execution the same one.
const NEXT_SESSION: TimeDelta = TimeDelta::seconds(60);
/// Between one inference and the next, or the last one and the program's exit.
const IDLE: TimeDelta = TimeDelta::minutes(10);

/// Marks the files of other executions as skipped.
pub(super) fn skip_older(sources: &mut [Source]) -> Option<Note> {
    let mut profiles = newest_profiles(sources);
    let mut timer_files = newest_timer_files(sources, profiles.iter().filter_map(|&at| name_time(&sources[at])).min());
    match compare_kinds(sources, &profiles, &timer_files) {
        Some(Format::Timers) => profiles.clear(),
        Some(_) => timer_files.clear(),
        None => {}
    }
    let timer_files: Vec<usize> = timer_files.iter().map(|file| file.at).collect();
    keep_only(sources, &[Format::OrtProfile], &profiles);
    keep_only(sources, &[Format::Timers], &timer_files);
    hardware::skip_older(sources, &timer_files);
    intel::skip_older(sources);
    let host_timers = [Format::InferenceTimers, Format::SubgraphTimers, Format::PartitionTimers];
    keep_only(sources, &host_timers, &recently_written(sources, &host_timers));

    let skipped: Vec<&str> =
        sources.iter().filter(|source| source.is_skipped).map(|source| source.path.as_str()).collect();
    (!skipped.is_empty()).then(|| {
        Note::warning(
            "older_files_skipped",
            format!(
                "only the newest execution was taken; {} skipped: {}",
                count(skipped.len(), "other file"),
                some_of(&skipped)
            ),
            "add --all-files to take everything, or name the files that you want",
        )
    })
}

fn of_formats<'a>(sources: &'a [Source], formats: &'a [Format]) -> impl Iterator<Item = usize> + 'a {
    (0..sources.len()).filter(|&at| sources[at].format.is_some_and(|format| formats.contains(&format)))
}

fn keep_only(sources: &mut [Source], formats: &[Format], kept: &[usize]) {
    let kept: std::collections::HashSet<&usize> = kept.iter().collect();
    for at in of_formats(sources, formats).filter(|at| !kept.contains(at)).collect::<Vec<_>>() {
        sources[at].is_skipped = true;
    }
}

fn name_time(source: &Source) -> Option<NaiveDateTime> {
    ort::started_at(source.file.name())
}

/// Whether the profile ended more than `allowance` before `time`. Reads it only if that matters.
fn ended_before(profile: &Source, time: NaiveDateTime, allowance: TimeDelta) -> bool {
    let length = || profile.file.stream(|reader| Ok(ort::length(reader))).ok().flatten().unwrap_or_default();
    name_time(profile).is_some_and(|start| time - start > allowance && time - start - length() > allowance)
}

/// The profiles of the newest process, newest first.
fn newest_profiles(sources: &[Source]) -> Vec<usize> {
    let mut profiles: Vec<usize> = of_formats(sources, &[Format::OrtProfile]).collect();
    profiles.sort_by_cached_key(|&at| {
        Reverse((name_time(&sources[at]).or(sources[at].file.modified), sources[at].file.modified, at))
    });
    // A crash leaves an empty file. If it is newer than all the good ones, the user should hear.
    let Some(first_good) = profiles.iter().position(|&at| sources[at].process_id.is_some()) else {
        return profiles;
    };
    let newest = &sources[profiles[first_good]];
    let mut start = name_time(newest);
    let is_same_execution = |at: &usize| {
        let profile = &sources[*at];
        // A file with no process id and no time cannot be placed, so it is read and reported.
        if profile.process_id.is_none() && name_time(profile).is_none() {
            return true;
        }
        let allowance = if profile.covers_a_session { NEXT_SESSION } else { IDLE };
        let is_same = profile.process_id == newest.process_id
            && !start.is_some_and(|start| ended_before(profile, start, allowance));
        start = name_time(profile).filter(|_| is_same).or(start);
        is_same
    };
    let older: Vec<usize> = profiles.split_off(first_good + 1).into_iter().filter(is_same_execution).collect();
    [profiles, older].concat()
}

struct TimerFile {
    at: usize,
    written_ms: Option<i64>,
    written_local: Option<NaiveDateTime>,
}

/// The timer files written together with the newest one, or since the newest process began.
fn newest_timer_files(sources: &[Source], process_start: Option<NaiveDateTime>) -> Vec<TimerFile> {
    let all: Vec<usize> = of_formats(sources, &[Format::Timers]).collect();
    let needs_times = all.len() > 1 || process_start.is_some();
    let header = |at: usize| {
        needs_times.then(|| timers::parse(&sources[at].text().ok()?).ok()).flatten().unwrap_or_default().header
    };
    let examine = |at: usize| {
        let header = header(at);
        TimerFile {
            at,
            written_ms: header.written_at().map(|time| time.timestamp_millis()),
            written_local: header.written_at_local(),
        }
    };
    let mut files: Vec<TimerFile> = all.into_iter().map(examine).collect();
    files.sort_by_key(|file| (Reverse(file.written_ms), Reverse(sources[file.at].file.modified)));
    let Some(newest) = files.first() else { return files };

    // One process has one working directory.
    let folder = sources[newest.at].file.folder();
    let process_start = process_start.filter(|start| newest.written_local.is_some_and(|written| written >= *start));
    let mut oldest_kept = newest.written_ms;
    files.retain(|file| {
        let is_near =
            file.written_ms.zip(oldest_kept).is_none_or(|(written, kept)| kept - written <= CLOSING.num_milliseconds());
        let is_in_process = file
            .written_local
            .zip(process_start)
            .is_some_and(|(written, start)| written >= start && written - start < IDLE);
        let is_kept = sources[file.at].file.folder() == folder && (is_near || is_in_process);
        oldest_kept = file.written_ms.filter(|_| is_kept).or(oldest_kept);
        is_kept
    });
    files
}

/// Which kind is the newer, if the timers and the profiles cannot be of one execution. Both give
/// the wall clock of the capturing machine.
fn compare_kinds(sources: &[Source], profiles: &[usize], timer_files: &[TimerFile]) -> Option<Format> {
    let written = timer_files.iter().filter_map(|file| file.written_local).max()?;
    let mut profiles = profiles.iter().map(|&at| &sources[at]).filter(|profile| profile.process_id.is_some());
    let start = profiles.clone().filter_map(name_time).min()?;
    if start - written > CLOSING {
        Some(Format::OrtProfile)
    } else {
        profiles.all(|profile| ended_before(profile, written, IDLE)).then_some(Format::Timers)
    }
}

/// For formats with no time inside: the files that were last modified together.
fn recently_written(sources: &[Source], formats: &[Format]) -> Vec<usize> {
    let newest = of_formats(sources, formats).map(|at| &sources[at].file).max_by_key(|file| file.modified);
    let is_recent = |at: &usize| {
        let file = &sources[*at].file;
        newest.is_some_and(|newest| {
            file.folder() == newest.folder()
                && newest.modified.zip(file.modified).is_none_or(|(newest, own)| newest - own <= CLOSING)
        })
    };
    of_formats(sources, formats).filter(is_recent).collect()
}
