//! Picks the newest execution out of a working directory.

use std::collections::HashSet;

use super::survey::Readers;
use crate::note::Note;
use crate::readers::{IDLE, Reader, Sitting, Source};
use crate::wording::{count, some_of};

/// Marks the files of other executions as skipped.
pub(super) fn skip_older(sources: &mut [Source], readers: &Readers) -> Option<Note> {
    let is_own = |reader: &dyn Reader, source: &Source| source.format.is_some_and(|it| reader.formats().contains(&it));
    let own = |reader| Vec::from_iter(sources.iter().filter(|source| is_own(reader, source)));
    let older = older_paths(Vec::from_iter(readers.0.iter().map(|&reader| reader.sittings(&own(reader)))));
    sources.iter_mut().for_each(|source| source.is_skipped = older.contains(&source.path));
    for &reader in &readers.0 {
        reader.skip_older(&mut Vec::from_iter(sources.iter_mut().filter(|source| is_own(reader, source))));
    }

    let skipped = Vec::from_iter(sources.iter().filter(|source| source.is_skipped).map(|source| &source.path));
    (!skipped.is_empty()).then(|| {
        let message = format!(
            "only the newest execution was taken; {} skipped: {}",
            count(skipped.len(), "other file"),
            some_of(&skipped)
        );
        Note::warning(
            "older_files_skipped",
            message,
            "add --all-files to take everything, or name the files that you want",
        )
    })
}

/// A reader's newest sitting stays, unless it was over before another reader's was seen. An earlier one
/// stays too if it came soon after that, since one process then spans both.
fn older_paths(by_reader: Vec<Vec<Sitting>>) -> HashSet<String> {
    let mut older = HashSet::new();
    for (reader, sittings) in by_reader.iter().enumerate() {
        let others = by_reader.iter().enumerate().filter(|(other, _)| *other != reader);
        let sightings = Vec::from_iter(others.filter_map(|(_, sittings)| sittings.first()?.seen_at));
        let Some((newest, earlier)) = sittings.split_first() else { continue };
        let is_superseded = sightings.iter().any(|&time| (newest.is_over_by)(time));
        let is_spanned = |sitting: &Sitting| {
            sitting.seen_at.is_some_and(|own| sightings.iter().any(|&time| own >= time && own - time < IDLE))
        };
        let dropped =
            earlier.iter().filter(|it| is_superseded || !is_spanned(it)).chain(is_superseded.then_some(newest));
        older.extend(dropped.flat_map(|sitting| &sitting.files).map(|source| source.path.clone()));
    }
    older
}
