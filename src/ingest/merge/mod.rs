//! Several captures of one build become one merged run.
//!
//! Nothing is copied: a merged run is a list of members, and the views join their rows by layer.
//! That is only sound if a layer's name means the same work in every member, which `builds` checks.

mod builds;
mod member;

use std::collections::BTreeSet;

use chrono::Utc;
use xxhash_rust::xxh3::xxh3_64;

use super::claim::{Claim, Former, Subject};
use super::write::write_notes;
use super::{Outcome, fingerprint};
use crate::error::{Error, Result};
use crate::model::Property;
use crate::model::tables::{CounterRow, ExecutionRow, InferenceRow};
use crate::note::Note;
use crate::store::tables::{MemberLayerRow, MemberRow};
use crate::store::{Entry, Run, RunId, RunWriter, Snapshot, Store};
use crate::table::Row;
use crate::wording::some_of;
use builds::check_same_build;
use member::Member;

pub(crate) struct Request<'a> {
    pub(crate) runs: &'a [RunId],
    pub(crate) name: Option<&'a RunId>,
    pub(crate) tags: &'a [(String, String)],
    pub(crate) replace: bool,
}

pub(crate) fn merge(store: &Store, request: &Request) -> Result<Outcome> {
    let snapshot = store.snapshot()?;
    let members = member::load_all(&snapshot, request.runs)?;
    let ids: Vec<&RunId> = members.iter().map(|member| &member.run.id).collect();
    if ids.len() < 2 {
        return Err(Error::new(format!("there is only one capture to merge, {}", some_of(&ids)))
            .help("give two or more; the same content ingested twice is one capture"));
    }
    if let Some(name) = request.name.filter(|name| ids.iter().any(|id| id.collides_with(name))) {
        return Err(Error::new(format!("{name} is one of the captures to merge"))
            .help("give the merged run another name with --run"));
    }
    for (at, member) in members.iter().enumerate() {
        members[..at].iter().try_for_each(|earlier| {
            check_same_build(earlier, member).and_then(|()| check_distinct(&snapshot, &earlier.run.id, &member.run.id))
        })?;
    }
    drop(snapshot);

    let model = request.tags.iter().rfind(|(key, _)| key == "model").map(|(_, model)| model.clone());
    let model = model.or_else(|| members.iter().find_map(|member| member.run.model.clone()));
    let default_name = RunId::derived_from(&format!("{}-merged", model.as_deref().unwrap_or(ids[0].as_str())));
    let Request { name, tags, replace, .. } = *request;
    Claim { name, default_name: &default_name, replace, tags }
        .publish(store, &Merger { members, tags, default_name: &default_name })
}

/// A member that was read again may have other layers, or another clock.
pub(super) fn refresh_holders(store: &Store, member: &RunId) -> Result<()> {
    let holders = store.snapshot()?.holders()?.remove(member).unwrap_or_default();
    for holder in &holders {
        // If another member is damaged, its own repair will come here.
        let Ok(members) = member::load_all(&store.snapshot()?, std::slice::from_ref(holder)) else { continue };
        let claim = Claim { name: Some(holder), default_name: holder, replace: true, tags: &[] };
        claim.publish(store, &Merger { members, tags: &[], default_name: holder })?;
    }
    Ok(())
}

struct Merger<'a> {
    members: Vec<Member>,
    tags: &'a [(String, String)],
    default_name: &'a RunId,
}

impl Subject for Merger<'_> {
    fn is(&self, _: &Snapshot, run: &Entry, _: bool) -> bool {
        run.members.len() == self.members.len()
            && self.members.iter().all(|member| run.members.contains(&member.run.id))
    }

    fn made(&self, _: &Snapshot, run: &Entry) -> bool {
        run.id == *self.default_name && !run.members.is_empty()
    }

    fn is_current(&self, _: &Snapshot, _: &Former, is_whole: bool) -> Result<bool> {
        Ok(is_whole)
    }

    fn check(&self, store: &Snapshot) -> Result<()> {
        let is_there = |run: &Run| {
            store
                .run(&run.id)
                .is_ok_and(|now| (now.ingested_at, &now.content_hash) == (run.ingested_at, &run.content_hash))
        };
        self.members.iter().find(|member| !is_there(&member.run)).map_or(Ok(()), |gone| {
            Err(Error::new(format!("run {} was removed or replaced during the merge", gone.run.id)).help("merge again"))
        })
    }

    fn write(&self, out: &mut RunWriter, former: Option<&Former>) -> Result<()> {
        let (mut run, mut properties) = describe(out.run(), &self.members);
        if let Some(former) = former {
            former.hand_down(&mut run, &mut properties);
            // Reports that were written of it still find it.
            if former.is_same {
                run.fingerprint.clone_from(&former.entry.fingerprint);
            }
        }
        run.apply_tags(&mut properties, self.tags);
        run.write(&properties, out)?;
        for (ordinal, Member { run, renamed, renamed_layers, .. }) in (0..).zip(&self.members) {
            let renamed = (!renamed.is_empty()).then(|| serde_json::json!(renamed).to_string());
            out.push(&MemberRow { member_id: run.id.as_str(), ordinal, renamed_timelines: renamed.as_deref() })?;
            for ((timeline, member_layer), layer) in renamed_layers {
                out.push(&MemberLayerRow { member_id: run.id.as_str(), timeline, member_layer, layer })?;
            }
        }
        write_notes(&notes(&self.members), out)
    }
}

/// A folder and its own zip are different files. Merged, they would count each sample twice.
pub(crate) fn are_one_capture(store: &Snapshot, a: &RunId, b: &RunId) -> Result<bool> {
    let inferences =
        |run: &RunId| store.read(InferenceRow::TABLE, run, |row| ["start_ns", "duration_ns"].map(|it| row.integer(it)));
    // There can be millions, so they are read only if the inferences are the same.
    let counters = |run: &RunId| {
        store.read(CounterRow::TABLE, run, |row| {
            let name = ["counter", "channel"].map(|it| row.text(it));
            xxh3_64(format!("{name:?} {:?}", ["cycles", "window_cycles"].map(|it| row.integer(it))).as_bytes())
        })
    };
    let shared_inferences = inferences(a)?;
    if shared_inferences != inferences(b)? {
        return Ok(false);
    }
    let averages = |run: &RunId| match shared_inferences.is_empty() {
        true => store.read(ExecutionRow::TABLE, run, |row| row.integer("self_ns")),
        false => Ok(Vec::new()),
    };
    let shared = (counters(a)?, averages(a)?);
    Ok(shared_inferences.len() + shared.0.len() + shared.1.len() >= 2 && shared == (counters(b)?, averages(b)?))
}

fn check_distinct(store: &Snapshot, a: &RunId, b: &RunId) -> Result<()> {
    if !are_one_capture(store, a, b)? {
        return Ok(());
    }
    Err(Error::new(format!("{a} and {b} are one capture"))
        .found("all their times and counters are the same")
        .help("leave one of them out"))
}

/// The merged run has what its members agree on.
fn describe(id: &RunId, members: &[Member]) -> (Run, Vec<Property>) {
    let runs = || members.iter().map(|member| &member.run);
    let clocked = runs().find(|run| run.clock_mhz.is_some()).filter(|_| clocks(members).len() == 1);
    let run = Run {
        id: id.clone(),
        is_merged: true,
        ingested_at: Utc::now(),
        model: runs().find_map(|run| run.model.clone()),
        device: runs().find_map(|run| run.device.clone()),
        captured_at: runs().filter_map(|run| run.captured_at).max(),
        clock_mhz: clocked.and_then(|run| run.clock_mhz),
        clock_source: clocked.and_then(|run| run.clock_source.clone()),
        paths: None,
        fingerprint: fingerprint::of_merge(runs()),
        content_hash: None,
        paths_hash: None,
        trace_options: None,
    };
    let is_agreed = |property: &&Property| {
        members.iter().all(|member| {
            let own = member.properties.iter().find(|own| (&own.key, &own.origin) == (&property.key, &property.origin));
            own.map_or(!property.is_tag(), |own| own.value == property.value)
        })
    };
    let all: BTreeSet<&Property> = members.iter().flat_map(|member| &member.properties).collect();
    (run, all.into_iter().filter(is_agreed).cloned().collect())
}

fn clocks(members: &[Member]) -> BTreeSet<String> {
    members.iter().filter_map(|member| member.run.clock_mhz).map(|mhz| format!("{mhz} MHz")).collect()
}

fn notes(members: &[Member]) -> Vec<Note> {
    let power_modes = members.iter().flat_map(|member| &member.properties).filter(|it| it.key == "power_mode");
    let conditions = [("clock", clocks(members)), ("power mode", power_modes.map(|it| it.value.clone()).collect())];
    let note = |(what, values): (&str, BTreeSet<String>)| {
        let message = format!("the members differ in {what} ({}), so the merged times mix them", some_of(values));
        Note::warning("members_differ", message, "counter shares are not affected; for times, merge like with like")
    };
    conditions.into_iter().filter(|(_, values)| values.len() > 1).map(note).collect()
}
