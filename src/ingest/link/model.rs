//! Gives layers the work, the blocks and the nodes of the model that they ran, and the run that model's graph.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::choice::{self, Candidate, Fit};
use super::cover::{Cover, Names, Part};
use super::sizes::{self, Shaped, Sight};
use crate::model::network::{Known, Network};
use crate::model::{Extent, Graph, Layer, Relation, Timeline, Work, block, multiplies};
use crate::note::Note;
use crate::wording::some_of;

/// A model that the run keeps.
pub(crate) struct Used<'a> {
    pub(crate) network: &'a Network,
    pub(crate) known: Vec<Known>,
}

/// `named` is the model that the other files say ran, and `given` the sizes from the user.
pub(crate) fn to_models<'a>(
    networks: &'a [Network],
    timelines: &mut [Timeline],
    graph: &mut Graph,
    named: Option<&str>,
    given: &BTreeMap<String, i64>,
    notes: &mut Vec<Note>,
) -> Vec<Used<'a>> {
    let mut candidates = Vec::from_iter(networks.iter().map(|network| Candidate {
        network,
        names: Names::of(network),
        is_vouched_for: network.is_given || named == Some(&network.name),
        misfit: None,
    }));
    let compiled = choice::compiled(&mut candidates, graph, timelines);
    compiled.into_iter().for_each(|at| candidates[at].is_vouched_for = true);
    let fits = Vec::from_iter(timelines.iter().map(|it| choice::of_timeline(&mut candidates, it, given)));

    // With nothing to hold a model against, the user's word stands.
    let is_alone = timelines.is_empty() && graph.source.is_none() && !candidates.iter().any(|it| it.is_vouched_for);
    let untried = (0..candidates.len()).filter(|&at| candidates[at].misfit.is_none());
    let trusted = untried.filter(|&at| candidates[at].is_vouched_for || is_alone && at == 0);
    let chosen = IndexSet::<usize>::from_iter(compiled.into_iter().chain(fits.iter().flatten().map(|it| it.candidate)));
    let chosen = if chosen.is_empty() { trusted.collect() } else { chosen };
    notes.extend(left_out(&candidates, &chosen));

    let mut used = IndexMap::new();
    for &at in &chosen {
        let (network, fit) = (&networks[at], fits.iter().flatten().find(|fit| fit.candidate == at));
        let alone = fit.is_none().then(|| sizes::settle(network, None, given));
        let Some(shaped) = fit.map(|fit| &fit.shaped).or(alone.as_ref()) else { continue };
        let guess = fit.is_some_and(|fit| fit.is_a_guess && !candidates[at].is_vouched_for);
        notes.extend(doubts(shaped, guess).into_iter().map(|note| note.about(&network.file)));
        used.insert(at, Used { network, known: shaped.known.clone() });
    }
    let first_nodes = join_graphs(graph, &used, compiled.map(|at| &candidates[at].names));
    for (timeline, fit) in timelines.iter_mut().zip(&fits) {
        match fit {
            Some(fit) => {
                notes.extend(unlinked_products(timeline, &fit.cover).map(|it| it.about(&networks[fit.candidate].file)));
                describe_layers(timeline, &networks[fit.candidate], fit, given);
                first_nodes
                    .get(&fit.candidate)
                    .into_iter()
                    .for_each(|&first| place(timeline, &fit.cover, graph, first));
            }
            None if graph.is_the_model && timeline.relation == Relation::Same => {
                timeline.layers.iter_mut().for_each(|layer| layer.nodes.clear());
                let message = "its layers are of none of the models that were read, so they have no nodes";
                notes.push(
                    Note::warning("layers_unlinked", message, "give --onnx once for each model").about(&timeline.file),
                );
            }
            None => {}
        }
    }
    used.into_values().collect()
}

fn unlinked_products(timeline: &Timeline, cover: &Cover) -> Option<Note> {
    let timed = timeline.layers.iter().zip(&cover.parts).zip(timeline.timed_layers()).filter(|(_, is_timed)| *is_timed);
    let lost = timed.filter(|((layer, part), _)| {
        part.steps.is_empty()
            && part.beside.is_none()
            && !layer.is_subgraph
            && layer.op_type.as_deref().is_some_and(multiplies)
    });
    let names = some_of(lost.map(|((layer, _), _)| &layer.name));
    let message = format!("it has no node for {names}, so its totals may leave out their work");
    (!names.is_empty()).then(|| Note::warning("layers_unlinked", message, "check that this is the file that ran"))
}

fn left_out(candidates: &[Candidate], chosen: &IndexSet<usize>) -> Vec<Note> {
    let unused = candidates.iter().enumerate().filter(|(at, _)| !chosen.contains(at)).map(|(_, it)| it);
    let why =
        |it: &Candidate| it.misfit.clone().unwrap_or_else(|| "nothing shows that it is the one that ran".to_owned());
    let (given, found): (Vec<_>, Vec<_>) = unused.partition(|it| it.network.is_given);
    let refused = given.into_iter().map(|it| {
        let message = format!("this model was left out: {}", why(it));
        let remedy =
            "give --onnx the file that the runtime loaded; if this is it, the runtime changed it past recognition";
        Note::warning("model_foreign", message, remedy).about(&it.network.file)
    });
    let passed = found.first().filter(|_| chosen.is_empty()).map(|it| {
        let message = format!("this model was left out: {}", why(it));
        Note::info("model_unused", message, "for MACs and blocks, give the model that ran with --onnx")
            .about(&it.network.file)
    });
    refused.chain(passed).collect()
}

fn doubts(Shaped { assumed, open, .. }: &Shaped, is_a_guess: bool) -> Vec<Note> {
    let flags =
        |names: &mut dyn Iterator<Item = &String>| String::from_iter(names.take(4).map(|it| format!(" --dim {it}=N")));
    let batch = (!assumed.is_empty()).then(|| {
        let message = format!("it leaves {} open, so MACs and bytes count a batch of 1", some_of(assumed));
        Note::info("batch_assumed", message, format!("for another size, add{}", flags(&mut assumed.iter())))
    });
    let sizes = (!open.is_empty()).then(|| {
        let message = format!("nothing gives a size for {}, so what depends on that is not known", some_of(open));
        Note::warning("sizes_open", message, format!("ingest it with a profile, or add{}", flags(&mut open.iter())))
    });
    let guess = is_a_guess.then(|| {
        let message = "it was taken for the model that ran because its inputs fit, and no other's do";
        Note::warning("model_guessed", message, "give the model that ran with --onnx")
    });
    [batch, sizes, guess].into_iter().flatten().collect()
}

/// Makes the models the run's graph, and returns where each one's nodes start. A compiler's graph stays
/// if it has edges or nodes that the model lacks, so that its counts stay the compiler's own.
fn join_graphs(graph: &mut Graph, used: &IndexMap<usize, Used>, compiled: Option<&Names>) -> BTreeMap<usize, usize> {
    let Some((_, first)) = used.first() else { return BTreeMap::new() };
    let step_of =
        |names: &Names, node: usize| graph.nodes[node].names().find_map(|it| names.steps(it).first().copied());
    let steps = Vec::from_iter((0..graph.nodes.len()).map(|node| step_of(compiled?, node)));
    let (mut whole, mut first_nodes) = (Graph::default(), BTreeMap::new());
    for (at, model) in used {
        first_nodes.insert(*at, whole.nodes.len());
        whole.add_network(model.network, &model.known);
    }
    let are_all_its_own = IndexSet::<_>::from_iter(steps.iter().flatten()).len() == steps.len();
    let known = steps.into_iter().enumerate().filter_map(|(node, step)| Some((node, step?)));
    if !are_all_its_own || graph.nodes.iter().any(|node| !node.inputs.is_empty()) {
        known.for_each(|(node, step)| graph.learn_from_model(node, &whole, step));
        return BTreeMap::new();
    }
    let extent = graph.source.map_or(Extent::Whole, |(_, extent)| extent);
    if !graph.nodes.is_empty() && extent != Extent::OneDevice {
        whole.nodes.iter_mut().take(first.network.steps.len()).for_each(|node| node.is_removed = true);
    }
    known.for_each(|(node, step)| whole.learn_placement(step, &graph.nodes[node]));
    (whole.source, whole.totals) = (Some((first.network.format, extent)), graph.totals);
    *graph = whole;
    first_nodes
}

/// What a profile states goes first, since it knows what the kernel really read.
fn describe_layers(timeline: &mut Timeline, network: &Network, fit: &Fit, given: &BTreeMap<String, i64>) {
    let parts = &fit.cover.parts;
    let work = |layer: usize, known: &[Known]| {
        let part = &parts[layer];
        if part.steps.is_empty() || part.is_unsure { Work::default() } else { network.work_of(&part.steps, known) }
    };
    let mut by_shapes = std::mem::take(&mut timeline.shapes.work);
    for own in by_shapes.chunk_by_mut(|a, b| a.0 == b.0) {
        let (works, inputs) =
            (own.iter().map(|(_, layer, work)| (*layer as usize, work)), &timeline.shapes.kinds[own[0].0 as usize]);
        let sight = Sight::new(timeline, &fit.cover, works, Some(&inputs.text));
        let known = sizes::settle(network, Some(&sight), given).known;
        own.iter_mut()
            .for_each(|(_, layer, stated)| *stated = std::mem::take(stated).or(work(*layer as usize, &known)));
    }
    timeline.shapes.work = by_shapes;
    for (at, layer) in timeline.layers.iter_mut().enumerate() {
        layer.work = std::mem::take(&mut layer.work).or(work(at, &fit.shaped.known));
        describe(layer, network, &parts[at]);
    }
}

fn describe(layer: &mut Layer, network: &Network, part: &Part) {
    let steps = || part.steps.iter().chain(&part.beside).map(|&step| &network.steps[step]);
    if steps().next().is_none() {
        return;
    }
    let mut authored = steps().filter(|step| step.origin.is_some()).map(|step| step.block.clone());
    layer.block = if layer.is_subgraph || steps().filter(|step| step.multiplies()).nth(1).is_some() {
        authored.reduce(|a, b| block::around(&a?, &b?)).flatten()
    } else {
        authored.next().flatten().or_else(|| steps().find_map(|step| step.block.clone()))
    };
    layer.origins = IndexSet::<_>::from_iter(steps().filter_map(|step| step.origin.clone())).into_iter().collect();
    layer.model_nodes = Some(part.steps.len());
}

/// Names each layer's nodes, and gives those its device. The nodes that no layer runs were optimised away.
fn place(timeline: &mut Timeline, cover: &Cover, graph: &mut Graph, first: usize) {
    for (layer, part) in timeline.layers.iter_mut().zip(&cover.parts) {
        layer.nodes =
            part.steps.iter().chain(&part.beside).map(|step| graph.nodes[first + step].name.clone()).collect();
    }
    // A part of an inference says nothing of the other nodes.
    let is_whole = timeline.spans_inference;
    for (node, owner) in graph.nodes[first..].iter_mut().zip(&cover.owners).filter(|(node, _)| node.device.is_none()) {
        let Some(layer) = owner.map(|at| &timeline.layers[at]) else {
            node.is_removed |= is_whole && node.multiplies != Some(true);
            continue;
        };
        (node.device, node.placement, node.is_removed) = (layer.device.clone(), layer.device.clone(), false);
        node.is_fused = layer.is_subgraph;
        node.subgraph = node.is_offloaded().then(|| format!("{} {}", timeline.name, layer.name));
    }
    graph.source = graph
        .source
        .map(|(format, extent)| (format, if is_whole && extent == Extent::OneDevice { Extent::Whole } else { extent }));
}
