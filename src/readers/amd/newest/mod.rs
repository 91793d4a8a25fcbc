//! The files of the newest execution.

mod hardware;

use std::cmp::Reverse;

use chrono::{DateTime, NaiveDateTime, Utc};

use super::parse::timers;
use super::{INFERENCE_TIMERS, PARTITION_TIMERS, SUBGRAPH_TIMERS, TIMERS};
use crate::readers::{CLOSING, Format, Sitting, Source, keep_only, of_formats};

struct TimerFile<'a> {
    source: &'a Source,
    written: Option<DateTime<Utc>>,
    written_local: Option<NaiveDateTime>,
}

impl<'a> TimerFile<'a> {
    fn of(source: &'a Source) -> Self {
        let header =
            |text: &str| timers::parse(text).ok().map(|file| file.header).filter(|it| it.written_at().is_some());
        let in_head = header(&String::from_utf8_lossy(&source.head()));
        let header = in_head.or_else(|| header(&source.text().ok()?)).unwrap_or_default();
        Self { source, written: header.written_at(), written_local: header.written_at_local() }
    }
}

/// The timer files that were written together. Each context writes its own as it closes.
pub(super) fn sittings<'a>(sources: &[&'a Source]) -> Vec<Sitting<'a>> {
    let mut files = Vec::from_iter(sources.iter().filter(|it| it.format == Some(TIMERS)).map(|it| TimerFile::of(it)));
    files.sort_by_key(|file| (Reverse(file.written), Reverse(file.source.file.modified)));
    let Some(folder) = files.first().map(|newest| newest.source.file.folder()) else { return Vec::new() };
    // One process has one working directory.
    let (own, elsewhere): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.source.file.folder() == folder);
    let (dated, undated): (Vec<_>, Vec<_>) = own.into_iter().partition(|file| file.written.is_some());
    let is_near = |later: &&TimerFile, earlier: &&TimerFile| {
        later.written.zip(earlier.written).is_some_and(|(later, earlier)| later - earlier <= CLOSING)
    };
    let mut groups = dated.chunk_by(is_near);
    let newest = [groups.next().unwrap_or_default(), &undated].concat();

    let sitting = |files: &[&TimerFile<'a>]| {
        let seen_at = files.iter().filter_map(|file| file.written_local).max();
        let is_over_by = Box::new(move |time| seen_at.is_some_and(|written| time - written > CLOSING));
        Sitting { files: files.iter().map(|file| file.source).collect(), seen_at, is_over_by }
    };
    let strays = Sitting { seen_at: None, ..sitting(&elsewhere) };
    [sitting(&newest)].into_iter().chain(groups.map(sitting)).chain([strays]).collect()
}

pub(super) fn skip_older(sources: &mut [&mut Source]) {
    let timer_files = Vec::from_iter(of_formats(sources, &[TIMERS]).filter(|&at| !sources[at].is_skipped));
    hardware::skip_older(sources, &timer_files);
    let host_timers = [INFERENCE_TIMERS, SUBGRAPH_TIMERS, PARTITION_TIMERS];
    keep_only(sources, &host_timers, &recently_written(sources, &host_timers));
}

/// For formats with no time inside: the files that were last modified together.
fn recently_written(sources: &[&mut Source], formats: &[Format]) -> Vec<usize> {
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
