//! Which files tell of the same run of trtexec.
//!
//! No JSON file names another. So within a folder, those of different kinds go together in order, if there are
//! equally many and they do not contradict each other. Any other is a run of its own.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::parse::console::{self, Logged};
use super::parse::layer_info::{self, Described};
use super::parse::times::{self, Query};
use super::parse::{Profile, profile};
use super::{LAYER_INFO, LOG, PROFILE, TIMES};
use crate::note::{COPY_AGAIN, Note};
use crate::readers::{Input, Source};

/// One run of the tool.
pub(super) struct Benchmark<'a> {
    pub(super) source: &'a Source,
    /// With the profile of a JSON file in place of its own, if there is one.
    pub(super) logged: Logged,
    pub(super) times: Option<(&'a Source, Vec<Query>)>,
    pub(super) described: Vec<Described>,
}

#[derive(Default)]
struct Folder<'a> {
    logged: Vec<(&'a Source, Logged)>,
    profiles: Vec<(&'a Source, Profile)>,
    times: Vec<(&'a Source, Vec<Query>)>,
}

pub(super) fn benchmarks<'a>(input: &mut Input<'a>) -> Vec<Benchmark<'a>> {
    let (mut folders, mut on_dla) = (IndexMap::<_, Folder>::new(), HashSet::new());
    for (source, runs) in input.parse_all(LOG, console::parse) {
        on_dla.extend(runs.iter().flat_map(|run| run.on_dla.iter().cloned()));
        let own = runs
            .into_iter()
            .filter(|run| run.has_times() || run.error.is_some() || run.option("exportProfile").is_some());
        let logged = &mut folders.entry(source.folder_on_disk()).or_default().logged;
        logged.extend(own.map(|run| (source, run)));
    }
    for (source, runs) in input.parse_all(PROFILE, profile::parse) {
        folders.entry(source.folder_on_disk()).or_default().profiles.extend(runs.into_iter().map(|run| (source, run)));
    }
    for (source, runs) in input.parse_all(TIMES, times::parse) {
        folders.entry(source.folder_on_disk()).or_default().times.extend(runs.into_iter().map(|run| (source, run)));
    }
    let mut all = Vec::from_iter(folders.into_values().flat_map(Folder::pair));
    all.retain(|it| it.logged.has_times() || it.logged.error.is_some() || it.times.is_some());
    for Benchmark { source, logged, .. } in &mut all {
        // The build, which says what lies on a DLA, can be a run of its own.
        logged.on_dla.clone_from(&on_dla);
        let cause = if logged.is_cut { "ends before its total" } else { "does not add up to its total" };
        let message = format!("its table of layers {cause}, so layers may be missing");
        input.note_all(
            source,
            (logged.is_cut || logged.lacks_rows).then(|| Note::error("file_cut_off", message, COPY_AGAIN)),
        );
    }
    for source in input.sources(LOG).into_iter().filter(|_| all.is_empty()) {
        let remedy = "run trtexec with --dumpProfile --separateProfileRun, or with --exportProfile and --exportTimes";
        input.note_all(source, [Note::warning("no_inferences", "it holds no times", remedy)]);
    }
    for (source, described) in input.parse_all(LAYER_INFO, layer_info::parse) {
        describe(&mut all, source, &described, input);
    }
    input.note_apart(all.len(), "runs of trtexec");
    all
}

impl<'a> Folder<'a> {
    fn pair(self) -> Vec<Benchmark<'a>> {
        let alone = |source, logged| Benchmark { source, logged, times: None, described: Vec::new() };
        let mut all = Vec::from_iter(self.logged.into_iter().map(|(source, logged)| alone(source, logged)));
        let (mut open, are_even) = (Vec::from_iter(0..all.len()), all.len() == self.profiles.len());
        for (place, (source, profile)) in self.profiles.into_iter().enumerate() {
            let is_its_own = |&at: &usize| match &all[at].logged.profile {
                Some(printed) => printed.iterations == profile.iterations,
                None => are_even && at == place,
            };
            let at = open.iter().position(is_its_own).map_or(all.len(), |at| open.remove(at));
            all.extend((at == all.len()).then(|| alone(source, Logged::default())));
            let own = &mut all[at];
            (own.source, own.logged.profile) = (source, Some(profile));
            (own.logged.is_cut, own.logged.lacks_rows) = (false, false);
        }
        let are_even = all.len() == self.times.len();
        for (place, (source, queries)) in self.times.into_iter().enumerate() {
            let at = if are_even { place } else { all.len() };
            all.extend((!are_even).then(|| alone(source, Logged::default())));
            all[at].times = Some((source, queries));
        }
        all
    }
}

/// Another build has other names.
fn describe<'a>(all: &mut [Benchmark], source: &'a Source, described: &[Described], input: &mut Input<'a>) {
    let names = HashSet::<_>::from_iter(described.iter().map(|it| &it.name));
    let has_its_layers = |profile: &Profile| profile.rows.iter().all(|row| names.contains(&row.name));
    let mut own = all.iter_mut().filter(|it| it.logged.profile.as_ref().is_some_and(has_its_layers)).peekable();
    if own.peek().is_none() {
        let message = "no profile has these layers, so it is of another build and was left out";
        let remedy = "give --exportLayerInfo and --exportProfile to one run of trtexec";
        input.pass_over(source, Note::warning("layer_info_foreign", message, remedy));
    }
    for benchmark in own.filter(|it| it.described.is_empty() || it.source.folder_on_disk() == source.folder_on_disk()) {
        benchmark.described = described.to_vec();
    }
}
