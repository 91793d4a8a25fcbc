//! Whether two captures are of one build, so that a layer's name means the same work in both.

use std::collections::{BTreeMap, BTreeSet};

use super::member::Member;
use crate::error::{Error, Result};
use crate::readers::habits;
use crate::wording::{count, some_of};

pub(super) fn check_same_build(a: &Member, b: &Member) -> Result<()> {
    let (a_id, b_id) = (&a.run.id, &b.run.id);
    let mut differences = Vec::new();
    for (what, in_a, in_b) in [("model", &a.run.model, &b.run.model), ("device", &a.run.device, &b.run.device)] {
        if let Some((in_a, in_b)) = in_a.as_ref().zip(in_b.as_ref()).filter(|(in_a, in_b)| in_a != in_b) {
            differences.push(format!("the {what} is {in_a} in {a_id} and {in_b} in {b_id}"));
        }
    }
    differences.extend(layer_differences(a, b));
    differences.extend(input_difference(a, b));
    // A capture ingested without its design folder has no settings, which is no evidence.
    let (in_a, in_b) = (settings(a), settings(b));
    let family = |key: &str| key.split('.').next().unwrap_or_default().to_owned();
    let has_family = |settings: &BTreeMap<&str, &str>, key: &str| settings.keys().any(|own| family(own) == family(key));
    let is_build_setting = |key: &&&str| {
        !habits(|it| it.incidental_settings).any(|word| key.contains(word))
            && has_family(&in_a, key)
            && has_family(&in_b, key)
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

fn settings(member: &Member) -> BTreeMap<&str, &str> {
    member
        .properties
        .iter()
        .filter(|it| {
            it.origin == "compiler" || (it.origin == "header" && habits(|it| it.workload).any(|key| key == it.key))
        })
        .map(|it| (it.key.as_str(), it.value.as_str()))
        .collect()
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

/// Captures that each have one input shape, and not the same, are two settings rather than repeats.
fn input_difference(a: &Member, b: &Member) -> Option<String> {
    a.inputs.iter().find_map(|(timeline, in_a)| {
        let in_b = b.inputs.get(timeline).filter(|in_b| in_a.len() == 1 && in_b.len() == 1 && in_a != *in_b)?;
        Some(format!("the inputs are {} in {} and {} in {}", some_of(in_a), a.run.id, some_of(in_b), b.run.id))
    })
}
