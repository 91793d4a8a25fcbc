//! Which profiles are of one process, and which of those form one timeline.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use chrono::{NaiveDateTime, TimeDelta};

use super::parse;
use crate::capture::natural_order;
use crate::parse::Head;
use crate::readers::{IDLE, Sitting, Source};

/// Between the end of one session and the start of the next. Process ids alone do not settle
/// it, since a container gives every execution the same one.
const NEXT_SESSION: TimeDelta = TimeDelta::seconds(60);

/// What a file's name and first bytes say.
pub(super) struct Profile<'a> {
    pub(super) source: &'a Source,
    pub(super) started_at: Option<NaiveDateTime>,
    /// It lies among the other lines of a browser's console.
    pub(super) is_in_a_log: bool,
    pub(super) intra_op_threads: Option<usize>,
    process_id: Option<i64>,
    /// The first nodes of a file that holds one inference. `None` if it spans a session.
    nodes: Option<BTreeSet<String>>,
}

impl<'a> Profile<'a> {
    pub(super) fn of(source: &'a Source) -> Self {
        let bytes = source.head();
        let logged = parse::profiles_in(&bytes).into_iter().next();
        let head = Head::new(logged.as_deref().unwrap_or(&bytes));
        Self {
            source,
            started_at: parse::started_at(source.file.name()),
            is_in_a_log: logged.is_some(),
            intra_op_threads: parse::intra_op_threads(&head),
            process_id: parse::process_id(&head),
            nodes: (!parse::covers_a_session(&head)).then(|| parse::node_names(&head)),
        }
    }

    /// The session's `profile_file_prefix`, which is empty if it is the usual one. `None` for a file of one inference.
    pub(super) fn prefix(&self) -> Option<String> {
        let name = self.source.file.name();
        let stamp = crate::parse::time::time_in(name).map(|(_, rest)| rest.len() + "_2026-01-01_00-00-00".len());
        let prefix = stamp.and_then(|length| name.get(..name.len().checked_sub(length)?));
        let prefix = prefix.or(name.strip_suffix(".json")).unwrap_or(name).trim_end_matches('_');
        self.nodes.is_none().then(|| if prefix == "onnxruntime_profile" { "" } else { prefix }.to_owned())
    }

    /// Whether it ended more than `allowance` before `time`. Reads the file only if that matters.
    fn ended_before(&self, time: NaiveDateTime, allowance: TimeDelta) -> bool {
        let length = || self.source.file.stream(|reader| Ok(parse::length(reader))).ok().flatten().unwrap_or_default();
        self.started_at.is_some_and(|start| time - start > allowance && time - start - length() > allowance)
    }
}

/// The profiles of the newest process, and then all the others.
pub(super) fn sittings(mut profiles: Vec<Profile<'_>>) -> Vec<Sitting<'_>> {
    profiles.reverse();
    profiles.sort_by_key(|it| Reverse((it.started_at.or(it.source.file.modified), it.source.file.modified)));
    // A crash leaves an empty file. If it is newer than all the good ones, the user should hear.
    let Some(first_good) = profiles.iter().position(|profile| profile.process_id.is_some()) else { return Vec::new() };
    let (process_id, mut start) = (profiles[first_good].process_id, profiles[first_good].started_at);
    let is_of_that_process = |profile: &Profile| {
        // A file with no process id and no time cannot be placed, so it is read and reported.
        if profile.process_id.is_none() && profile.started_at.is_none() {
            return true;
        }
        let allowance = if profile.nodes.is_none() { NEXT_SESSION } else { IDLE };
        let is_same =
            profile.process_id == process_id && !start.is_some_and(|start| profile.ended_before(start, allowance));
        start = profile.started_at.filter(|_| is_same).or(start);
        is_same
    };
    let (same, others): (Vec<_>, Vec<_>) = profiles.split_off(first_good + 1).into_iter().partition(is_of_that_process);
    profiles.extend(same);

    let files = profiles.iter().map(|profile| profile.source).collect();
    profiles.retain(|profile| profile.process_id.is_some());
    let seen_at = profiles.iter().filter_map(|profile| profile.started_at).min();
    let is_over_by = Box::new(move |time| profiles.iter().all(|profile| profile.ended_before(time, IDLE)));
    let older = others.iter().map(|profile| profile.source).collect();
    vec![
        Sitting { files, seen_at, is_over_by },
        Sitting { files: older, seen_at: None, is_over_by: Box::new(|_| true) },
    ]
}

/// Each session is a timeline, and so are the per-inference files of one model in one process together.
pub(super) fn group_by_timeline(mut profiles: Vec<Profile>) -> Vec<Vec<Profile>> {
    profiles.sort_by_cached_key(|it| (it.started_at, it.nodes.as_ref().map(|_| natural_order(&it.source.path))));
    let mut groups: Vec<(Vec<Profile>, BTreeSet<String>)> = Vec::new();
    for profile in profiles {
        let nodes = profile.nodes.clone().unwrap_or_default();
        // A failed inference has only the first of its model's nodes.
        let is_sibling = |(files, known): &&mut (Vec<Profile>, BTreeSet<String>)| {
            [&profile, &files[0]].iter().all(|it| it.nodes.is_some() && !it.is_in_a_log)
                && files[0].process_id == profile.process_id
                && known.intersection(&nodes).count() * 2 >= known.len().min(nodes.len())
        };
        match groups.iter_mut().find(is_sibling) {
            Some((files, known)) => {
                files.push(profile);
                known.extend(nodes);
            }
            None => groups.push((vec![profile], nodes)),
        }
    }
    groups.into_iter().map(|(files, _)| files).collect()
}
