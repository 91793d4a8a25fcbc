//! Several captures of one build become one merged run.
//!
//! Nothing is copied: a merged run is a list of members, and the views join their rows by layer.
//! That is only sound if a layer's name means the same work in every member, which is checked here.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Utc;
use xxhash_rust::xxh3::xxh3_64;

use super::builder::write_notes;
use super::claim::Claim;
use super::{Outcome, fingerprint};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::schema::{CounterRow, ExecutionRow, InferenceRow, LayerRow, MemberRow, Row};
use crate::store::{Property, Run, RunId, Snapshot, Store};
use crate::wording::{count, some_of};

/// Compiler settings that differ between passes, or that do not change the build.
const PROFILING_SETTINGS: [&str; 4] = ["ai_analyzer", "profiling", "keep_outputs", "logging_level"];

/// What a benchmark was told that changes the work of every layer.
const WORKLOAD: [&str; 4] = ["batch size", "batch_size", "option.shape", "option.data_shape"];

pub(crate) struct Request<'a> {
    pub(crate) runs: &'a [RunId],
    pub(crate) name: Option<&'a RunId>,
    pub(crate) tags: &'a [(String, String)],
    pub(crate) replace: bool,
}

struct Member {
    run: Run,
    properties: Vec<Property>,
    /// By timeline and name.
    layers: BTreeMap<(String, String), Layer>,
}

struct Layer {
    op_type: Option<String>,
    shapes: Option<String>,
    is_nested: bool,
}

pub(crate) fn merge(store: &Store, request: &Request) -> Result<Outcome> {
    let snapshot = store.snapshot()?;
    let members = load_members(&snapshot, request.runs)?;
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
            check_same_build(earlier, member).and_then(|()| check_distinct(&snapshot, earlier, member))
        })?;
    }
    drop(snapshot);

    let (mut run, mut properties) = describe(&members);
    run.apply_tags(&mut properties, request.tags);
    run.fingerprint = fingerprint::of_merge(members.iter().map(|member| &member.run), request.tags);
    let default_name = RunId::derived_from(&format!("{}-merged", run.model.as_deref().unwrap_or(ids[0].as_str())));
    let needs: Vec<&Run> = members.iter().map(|member| &member.run).collect();
    let claim = Claim {
        name: request.name,
        default_name: &default_name,
        replace: request.replace,
        fingerprint: &run.fingerprint,
        paths: None,
        has_namesake: false,
        needs: &needs,
    };
    claim.publish(store, |out| {
        Run { id: out.run().clone(), ingested_at: Utc::now(), ..run.clone() }.write(&properties, out)?;
        (0..).zip(&ids).try_for_each(|(ordinal, id)| out.push(&MemberRow { member_id: id.as_str(), ordinal }))?;
        write_notes(&notes(&members), out)
    })
}

/// A merged run among `runs` stands for its members.
fn load_members(store: &Snapshot, runs: &[RunId]) -> Result<Vec<Member>> {
    let mut ids = runs.iter().map(|run| store.members(run)).collect::<Result<Vec<_>>>()?.concat();
    let mut seen = BTreeSet::new();
    ids.retain(|id| seen.insert(id.clone()));
    let load = |id: &RunId| {
        let layers = store.read(LayerRow::TABLE, id, |row| {
            let layer = Layer {
                op_type: row.text("op_type"),
                shapes: row.text("shapes"),
                is_nested: row.text("parent_layer").is_some(),
            };
            ((row.text("timeline").unwrap_or_default(), row.text("layer").unwrap_or_default()), layer)
        })?;
        Ok(Member { run: store.run(id)?, properties: store.properties(id)?, layers: layers.into_iter().collect() })
    };
    ids.iter().map(load).collect()
}

/// A folder and its own zip are different files. Merged, they would count each sample twice.
fn check_distinct(store: &Snapshot, a: &Member, b: &Member) -> Result<()> {
    let inferences = |member: &Member| {
        store.read(InferenceRow::TABLE, &member.run.id, |row| ["start_ns", "duration_ns"].map(|it| row.integer(it)))
    };
    // There can be millions, so they are read only if the inferences are the same.
    let counters = |member: &Member| {
        store.read(CounterRow::TABLE, &member.run.id, |row| {
            let name = ["counter", "channel"].map(|it| row.text(it));
            xxh3_64(format!("{name:?} {:?}", ["cycles", "window_cycles"].map(|it| row.integer(it))).as_bytes())
        })
    };
    let shared_inferences = inferences(a)?;
    if shared_inferences != inferences(b)? {
        return Ok(());
    }
    let averages = |member: &Member| match shared_inferences.is_empty() {
        true => store.read(ExecutionRow::TABLE, &member.run.id, |row| row.integer("self_ns")),
        false => Ok(Vec::new()),
    };
    let shared = (counters(a)?, averages(a)?);
    if shared_inferences.len() + shared.0.len() + shared.1.len() < 2 || shared != (counters(b)?, averages(b)?) {
        return Ok(());
    }
    Err(Error::new(format!("{} and {} are one capture", a.run.id, b.run.id))
        .found("all their times and counters are the same")
        .help("leave one of them out"))
}

fn check_same_build(a: &Member, b: &Member) -> Result<()> {
    let (a_id, b_id) = (&a.run.id, &b.run.id);
    let mut differences = Vec::new();
    for (what, in_a, in_b) in [("model", &a.run.model, &b.run.model), ("device", &a.run.device, &b.run.device)] {
        if let Some((in_a, in_b)) = in_a.as_ref().zip(in_b.as_ref()).filter(|(in_a, in_b)| in_a != in_b) {
            differences.push(format!("the {what} is {in_a} in {a_id} and {in_b} in {b_id}"));
        }
    }
    differences.extend(layer_differences(a, b));
    // A capture ingested without its design folder has no settings, which is no evidence.
    let (in_a, in_b) = (a.settings(), b.settings());
    let family = |key: &str| key.split('.').next().unwrap_or_default().to_owned();
    let has_family = |settings: &BTreeMap<&str, &str>, key: &str| settings.keys().any(|own| family(own) == family(key));
    let is_build_setting = |key: &&&str| {
        !PROFILING_SETTINGS.iter().any(|word| key.contains(word)) && has_family(&in_a, key) && has_family(&in_b, key)
    };
    for key in in_a.keys().chain(in_b.keys()).filter(is_build_setting).collect::<BTreeSet<_>>() {
        let [in_a, in_b] = [&in_a, &in_b].map(|settings| settings.get(key).copied().unwrap_or("not set"));
        differences.extend((in_a != in_b).then(|| format!("{key} is {in_a} in {a_id} and {in_b} in {b_id}")));
    }
    if differences.is_empty() {
        return Ok(());
    }
    let error = Error::new(format!("{a_id} and {b_id} are not captures of one build, so they cannot be merged"));
    let help = format!(
        "ingest every pass with the same --design; to see what changed between builds, run `vaisql compare {a_id} {b_id}`"
    );
    Err(differences.into_iter().take(10).fold(error, Error::found).help(help))
}

/// One pass may lack a whole timeline, such as the host's, and a branch that was never taken.
fn layer_differences(a: &Member, b: &Member) -> Vec<String> {
    let timelines =
        |member: &'_ Member| member.layers.keys().map(|(timeline, _)| timeline.clone()).collect::<BTreeSet<_>>();
    let shared = &timelines(a) & &timelines(b);
    if shared.is_empty() && !a.layers.is_empty() && !b.layers.is_empty() {
        return vec![format!(
            "{} times {}, and {} times {}",
            a.run.id,
            some_of(timelines(a)),
            b.run.id,
            some_of(timelines(b))
        )];
    }
    let only_in = |one: &Member, other: &Member| {
        let own = one
            .layers
            .iter()
            .filter(|(key, layer)| shared.contains(&key.0) && !layer.is_nested && !other.layers.contains_key(key));
        let names: Vec<&String> = own.map(|(key, _)| &key.1).collect();
        (!names.is_empty())
            .then(|| format!("only {} has {}: {}", one.run.id, count(names.len(), "layer"), some_of(&names)))
    };
    let changed =
        a.layers.iter().filter(|(key, layer)| b.layers.get(key).is_some_and(|other| layer.contradicts(other)));
    let changed: Vec<&String> = changed.map(|(key, _)| &key.1).collect();
    let changed = (!changed.is_empty()).then(|| {
        format!("the operator or the shapes differ in {}: {}", count(changed.len(), "layer"), some_of(&changed))
    });
    [only_in(a, b), only_in(b, a), changed].into_iter().flatten().collect()
}

impl Layer {
    /// A capture that lacks the compiler's report has no shapes, which is no evidence.
    fn contradicts(&self, other: &Self) -> bool {
        [(&self.op_type, &other.op_type), (&self.shapes, &other.shapes)]
            .iter()
            .any(|(a, b)| a.is_some() && b.is_some() && a != b)
    }
}

impl Member {
    fn settings(&self) -> BTreeMap<&str, &str> {
        self.properties
            .iter()
            .filter(|it| it.origin == "compiler" || (it.origin == "header" && WORKLOAD.contains(&it.key.as_str())))
            .map(|it| (it.key.as_str(), it.value.as_str()))
            .collect()
    }
}

/// The merged run has what its members agree on.
fn describe(members: &[Member]) -> (Run, Vec<Property>) {
    let runs = || members.iter().map(|member| &member.run);
    let clocked = runs().find(|run| run.clock_mhz.is_some()).filter(|_| clocks(members).len() == 1);
    let run = Run {
        is_merged: true,
        model: runs().find_map(|run| run.model.clone()),
        device: runs().find_map(|run| run.device.clone()),
        captured_at: runs().filter_map(|run| run.captured_at).max(),
        clock_mhz: clocked.and_then(|run| run.clock_mhz),
        clock_source: clocked.and_then(|run| run.clock_source.clone()),
        paths: None,
        ..members[0].run.clone()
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
