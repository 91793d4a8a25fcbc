//! One model can take several hardware contexts. Each writes a timer file with its own PDIs and its own
//! counter, and one map lists them all. Their runs are put in the map's order, end to end.

use std::collections::BTreeMap;
use std::ops::Range;

use super::order::Ordered;
use super::{dpu_map, dpu_stream};
use crate::note::Note;
use crate::readers::amd::parse::id_map::MapEvent;
use crate::readers::amd::parse::timers::Record;

/// One stream of records, if each of the map's PDIs is in exactly one of the files.
pub(super) fn join(files: &[&Ordered], map: &[MapEvent]) -> Option<Ordered> {
    let pdis = dpu_map::pdis(map);
    let mut owners = vec![None; pdis.len()];
    // By the place in the map of a run's first PDI: its file, and its records each time that it ran.
    let mut turns = BTreeMap::<usize, (usize, Vec<Range<usize>>)>::new();
    for (file, ordered) in files.iter().enumerate() {
        (dpu_stream::recognise(&ordered.timed) && ordered.segments.len() == 1 && ordered.breaks.is_empty())
            .then_some(())?;
        let runs = dpu_stream::parse(&ordered.timed);
        let ends = runs.iter().skip(1).map(|next| next.start).chain([ordered.timed.len()]);
        for (run, end) in runs.iter().zip(ends).filter(|(run, _)| run.is_whole()) {
            let places = run.blocks.iter().map(|block| pdis.iter().position(|pdi| pdi.hash == block.pdi));
            let places: Vec<usize> = places.collect::<Option<_>>()?;
            places.iter().all(|&place| *owners[place].get_or_insert(file) == file).then_some(())?;
            turns.entry(*places.first()?).or_insert((file, Vec::new())).1.push(run.start..end);
        }
    }
    let has_lost_start = files.iter().any(|file| file.has_lost_start);
    let counts = || turns.values().map(|(_, runs)| runs.len());
    let inferences = counts().min()?;
    let uses_all = !owners.contains(&None) && (0..files.len()).all(|file| owners.contains(&Some(file)));
    // A program that stops in the middle of an inference has run only its first contexts.
    let is_cut_short = counts().is_sorted_by(|a, b| a >= b) && counts().max()? <= inferences + 1;
    (uses_all && (has_lost_start || is_cut_short)).then_some(())?;

    let (mut placed, mut timed) = (Vec::new(), Vec::<Record>::new());
    // A ring loses its oldest runs, so the newest pair up.
    for inference in 0..if has_lost_start { inferences } else { counts().max()? } {
        for (file, runs) in turns.values() {
            let lost = if has_lost_start { runs.len() - inferences } else { 0 };
            let Some(own) = runs.get(lost + inference).cloned() else { continue };
            let records = &files[*file].timed[own.clone()];
            let shift = timed.last().map_or(0, |last| last.cycle - records[0].cycle);
            timed.extend(records.iter().map(|record| Record { cycle: (record.cycle + shift).min(1 << 61), ..*record }));
            placed.extend(&files[*file].segments[0][own]);
        }
    }
    let message =
        format!("{} timer files are contexts of one model, and form one timeline, laid end to end", files.len());
    let joined =
        Note::info("files_joined", message, "the layers' times are exact; the gaps between contexts are not known");
    let notes = files.iter().flat_map(|file| file.notes.clone()).chain([joined]).collect();
    Some(Ordered { segments: vec![placed], timed, breaks: Vec::new(), has_lost_start, notes })
}
