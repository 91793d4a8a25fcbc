//! Finds the inferences that did not run to the end.
//!
//! A failed inference carries no mark and looks like a fast one. What gives it away is that it
//! lacks outermost layers that the others have. Nested layers do not count, since a branch that is
//! not taken is no failure.

use std::collections::HashMap;

use super::{Contents, Timeline};
use crate::note::Note;
use crate::wording::{count, some_of};

pub(crate) fn check(timeline: &mut Timeline) -> Vec<Note> {
    let cut = timeline.inferences.iter().filter(|inference| !inference.is_complete).count();
    let mut lacking = [lacking_layers(timeline), timeline.failed.clone()].concat();
    lacking.sort_unstable();
    lacking.dedup();
    lacking.iter().for_each(|&at| timeline.inferences[at].is_complete = false);
    // A file that begins in the middle of an inference has lost the real first one.
    let starts_late = timeline.contents.first_layer.is_some_and(|layer| layer != 0);
    timeline.has_lost_start |= starts_late && lacking.first() == Some(&0);

    let mut notes = Vec::new();
    if !lacking.is_empty() {
        notes.push(Note::warning(
            "inferences_incomplete",
            format!(
                "{} lacked layers or outputs that others have, as a failed one does: {}",
                count(lacking.len(), "inference"),
                some_of(&lacking)
            ),
            "statistics leave them out; look for errors in the program's own output",
        ));
    }
    if cut + lacking.len() == timeline.inferences.len() && !timeline.inferences.is_empty() {
        let remedy = "capture again with more inferences, or with a larger buffer; the tables keep what there is";
        notes.push(Note::warning(
            "no_complete_inference",
            "no inference is complete, so there are no statistics",
            remedy,
        ));
    } else if cut > 0 {
        let message = format!("statistics leave out {} whose records are cut off", count(cut, "inference"));
        notes.push(Note::info("inferences_cut", message, "the tables keep such inferences, with is_complete = false"));
    }
    notes
}

/// The inferences that lack a layer which at least half of the others have, or that stop short of
/// the fullest one. The second test still holds when most inferences fail; the first does not
/// hold a layer that runs only once, such as a program load, against all the rest.
fn lacking_layers(timeline: &Timeline) -> Vec<usize> {
    let Contents { by_inference, outermost, .. } = &timeline.contents;
    let mut by_set = HashMap::<usize, Vec<usize>>::new();
    for at in (0..by_inference.len() - timeline.replays).filter(|&at| timeline.inferences[at].is_complete) {
        by_set.entry(by_inference[at].outermost).or_default().push(at);
    }
    let by_layers = Vec::from_iter(by_set.into_iter().map(|(set, inferences)| (&outermost[set], inferences)));
    let Some((fullest, its_inferences)) =
        by_layers.iter().max_by_key(|(layers, all)| (layers.len(), all.len(), all[0]))
    else {
        return Vec::new();
    };
    let candidates: usize = by_layers.iter().map(|(_, inferences)| inferences.len()).sum();
    // One longer inference among many alike, and not the first, is more likely odd than the only success.
    let is_oddity = matches!(its_inferences[..], [only] if only > 0) && candidates >= 5;
    let last_layer = by_inference[its_inferences[0]].last_outermost.filter(|_| !is_oddity);

    let mut runs_in = vec![0; timeline.layers.len()];
    for (layers, inferences) in &by_layers {
        layers.iter().for_each(|&layer| runs_in[layer as usize] += inferences.len());
    }
    let is_usual = |layer: u32| runs_in[layer as usize] * 2 >= candidates;
    let usual = (0..runs_in.len() as u32).filter(|&layer| is_usual(layer)).count();

    let is_lacking = |layers: &[u32]| {
        let stops_short = last_layer.is_some_and(|last| layers.binary_search(&last).is_err())
            && layers.iter().all(|layer| fullest.binary_search(layer).is_ok());
        stops_short || layers.iter().filter(|&&layer| is_usual(layer)).count() < usual
    };
    let mut lacking: Vec<usize> =
        by_layers.iter().filter(|(layers, _)| is_lacking(layers)).flat_map(|(_, all)| all).copied().collect();
    lacking.sort_unstable();
    lacking
}
