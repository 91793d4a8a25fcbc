//! Which of the models among a run's files each timeline ran. A folder often holds several, and a
//! wrong one would give wrong MACs, so each must fit the layers' names, products and shapes.

use std::collections::BTreeMap;

use super::cover::{self, Cover, Names};
use super::sizes::{self, Shaped, Sight};
use crate::model::network::Network;
use crate::model::operators::converts;
use crate::model::{Basis, Graph, Relation, Timeline};
use crate::wording::{count, some_of};

pub(super) struct Candidate<'a> {
    pub(super) network: &'a Network,
    pub(super) names: Names<'a>,
    /// The user, the compiler or the benchmark says that it ran.
    pub(super) is_vouched_for: bool,
    /// Why it is not what some timeline ran.
    pub(super) misfit: Option<String>,
}

/// A timeline's model.
pub(super) struct Fit {
    pub(super) candidate: usize,
    pub(super) cover: Cover,
    pub(super) shaped: Shaped,
    /// No product has its name, as when all are offloaded, so many models would fit.
    pub(super) is_a_guess: bool,
}

/// The model that has most of what the compiler's files and the compiled layers name, if it has half of that.
pub(super) fn compiled(candidates: &mut [Candidate], graph: &Graph, timelines: &[Timeline]) -> Option<usize> {
    let layers = timelines.iter().filter(|it| it.relation == Relation::Compiled).flat_map(|it| &it.layers);
    let of_layers = layers.map(|layer| Vec::from_iter(layer.tensor.iter().chain(&layer.nodes)));
    let of_nodes = graph.nodes.iter().map(|node| Vec::from_iter(node.names()));
    let things = Vec::from_iter(of_nodes.chain(of_layers).filter(|names| !names.is_empty()));
    let mut scores = Vec::new();
    for (at, candidate) in candidates.iter_mut().enumerate().filter(|_| !things.is_empty()) {
        let has = |names: &&Vec<&String>| names.iter().any(|name| !candidate.names.steps(name).is_empty());
        let found = things.iter().filter(has).count();
        if 2 * found < things.len() {
            candidate.misfit =
                Some(format!("it has {found} of the {} that the compiler knows", count(things.len(), "name")));
        } else {
            scores.push((found, candidate.is_vouched_for, usize::MAX - candidate.network.steps.len(), usize::MAX - at));
        }
    }
    scores.into_iter().max().map(|(.., place)| usize::MAX - place)
}

pub(super) fn of_timeline(
    candidates: &mut [Candidate],
    timeline: &Timeline,
    given: &BTreeMap<String, i64>,
) -> Option<Fit> {
    let is_of_functions = timeline.reported.as_ref().is_some_and(|it| matches!(it.basis, Basis::Total));
    if timeline.relation == Relation::Compiled || is_of_functions || !timeline.timed_layers().contains(&true) {
        return None;
    }
    let mut fits = Vec::new();
    for (at, candidate) in candidates.iter_mut().enumerate() {
        match try_on(at, candidate, timeline, given) {
            Ok(fit) => fits.push(fit),
            Err(misfit) => candidate.misfit = Some(misfit),
        }
    }
    let is_sure = |fit: &Fit| !fit.is_a_guess || candidates[fit.candidate].is_vouched_for;
    if fits.len() > 1 && !fits.iter().any(is_sure) {
        let misfit = "other models fit as well, since the layers that would tell them apart were offloaded";
        fits.iter().for_each(|fit| candidates[fit.candidate].misfit = Some(misfit.to_owned()));
        return None;
    }
    // A model that has more nodes than it needs, such as the quantised twin of the one that ran, comes second.
    let rank = |fit: &Fit| {
        let (named, own) = (fit.cover.parts.iter().filter(|part| part.is_named).count(), &candidates[fit.candidate]);
        (!is_sure(fit), usize::MAX - named, !own.is_vouched_for, own.network.steps.len())
    };
    fits.into_iter().min_by_key(rank)
}

fn try_on(at: usize, candidate: &Candidate, timeline: &Timeline, given: &BTreeMap<String, i64>) -> Result<Fit, String> {
    let (network, layers) = (candidate.network, &timeline.layers);
    let cover = cover::find(network, &candidate.names, timeline);
    let is_timed = timeline.timed_layers();
    let is_telling = |&at: &usize| {
        let is_added = layers[at].op_type.as_deref().is_some_and(converts) && !cover.parts[at].is_named;
        // ONNX Runtime inlines a function, and names its nodes anew.
        is_timed[at] && !layers[at].is_subgraph && !is_added && !layers[at].name.starts_with("_inlfunc_")
    };
    let (named, others): (Vec<usize>, Vec<usize>) =
        (0..layers.len()).filter(is_telling).partition(|&at| cover.parts[at].is_named);
    let strangers = Vec::from_iter(others.iter().filter(|&&at| cover.parts[at].steps.is_empty()));
    let has_subgraphs = layers.iter().any(|layer| layer.is_subgraph);
    if 4 * strangers.len() > named.len() + others.len() || named.is_empty() && !has_subgraphs {
        let unknown = if named.is_empty() { Vec::from_iter(&others) } else { strangers };
        return Err(format!("it has no node for {}", some_of(unknown.iter().map(|&&at| &layers[at].name))));
    }
    let products = network.steps.iter().zip(&cover.owners).filter(|(step, _)| step.multiplies() && !step.is_in_a_body);
    let strays = Vec::from_iter(products.clone().filter(|(step, owner)| owner.is_none() && !step.is_opaque));
    if 10 * strays.len() > products.clone().count() {
        return Err(format!("no layer runs its nodes {}", some_of(strays.iter().map(|(step, _)| &step.name))));
    }
    let inputs = Some(&timeline.shapes.kinds[..]).filter(|kinds| kinds.len() == 1).map(|kinds| kinds[0].text.as_str());
    let sight = Sight::new(timeline, &cover, layers.iter().map(|layer| &layer.work).enumerate(), inputs);
    let shaped = sizes::settle(network, Some(&sight), given);
    let (compared, contradicting) = sight.contradictions(network, &shaped.known);
    if 4 * contradicting.len() > compared {
        return Err(format!("it has other shapes for {}", some_of(contradicting.iter().map(|&at| &layers[at].name))));
    }
    let is_a_guess = has_subgraphs && !products.filter_map(|(_, owner)| *owner).any(|at| cover.parts[at].is_named);
    if is_a_guess && !sight.shows_the_inputs(network) {
        return Err("its inputs have other shapes".to_owned());
    }
    Ok(Fit { candidate: at, cover, shaped, is_a_guess })
}
