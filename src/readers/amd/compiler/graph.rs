//! Puts one graph together from whichever compiler files there are. The most telling file gives the
//! nodes, and the others add what they know about them.

use crate::model::tensor::Tensor;
use crate::model::{Extent, Graph, Node, Totals, multiplies};
use crate::note::Note;
use crate::readers::amd::parse::compiler::{Build, device_of};
use crate::readers::amd::{CONTEXT, EP_REPORT, FINAL_SUMMARY, FUSED_GRAPH, PARTITION_TRACE, UNSUPPORTED_OPS};
use crate::readers::{Format, Source};
use crate::wording::{count, some_of};

/// What an EP report lists in place of an optional input that is absent.
const ABSENT: &str = "VAIP_NOT_EXISTS";

pub(super) struct Part<'a> {
    pub(super) format: Format,
    pub(super) source: &'a Source,
    pub(super) build: Build,
}

/// Also returns the file that gave the nodes.
pub(super) fn assemble<'a>(mut parts: Vec<Part<'a>>, notes: &mut Vec<Note>) -> (Graph, Option<&'a Source>) {
    let mut graph = Graph::default();
    graph.totals = parts.iter().fold(Totals::default(), |totals, part| totals.or(part.build.totals));
    // Failing a whole graph, a list of the NPU's nodes or of the CPU's is better than none.
    let is_one_side = |part: &Part| [CONTEXT, UNSUPPORTED_OPS].contains(&part.format) && !part.build.facts.is_empty();
    let Some(main) =
        parts.iter().position(|part| !part.build.nodes.is_empty()).or_else(|| parts.iter().position(is_one_side))
    else {
        return (graph, None);
    };
    let Part { format, source, build } = &mut parts[main];
    let is_whole = !build.nodes.is_empty();
    // The oldest context.json holds the EP report.
    let named_as = if is_whole && *format == CONTEXT { EP_REPORT } else { *format };
    let extent = match is_whole {
        false => Extent::OneDevice,
        true if *format == PARTITION_TRACE => Extent::Planned,
        true => Extent::Whole,
    };
    (graph.source, graph.has_all_tensors) = (Some((named_as.name, extent)), named_as == EP_REPORT);
    graph.tensors = build.tensors.drain(..).collect();
    for mut node in std::mem::take(if is_whole { &mut build.nodes } else { &mut build.facts }) {
        let placement = node.placement.take();
        place(&mut node, placement);
        node.inputs.retain(|tensor| tensor != ABSENT);
        graph.add(node);
    }
    if !is_whole || *format == FUSED_GRAPH {
        let message = if is_whole {
            "its nodes are fused operators, and not the model's own"
        } else {
            "it lists the nodes of only one device"
        };
        let remedy = "set the environment variable XLNX_ONNX_EP_REPORT_FILE=vitisai_ep_report.json when you compile";
        notes.push(
            Note::info("graph_partial", format!("the graph comes from this file, and {message}"), remedy)
                .about(&source.path),
        );
    }

    let main_path = &parts[main].source.path;
    for part in &parts {
        let lists = if part.format == PARTITION_TRACE { &part.build.nodes } else { &part.build.facts };
        let unplaced: Vec<&Node> = lists.iter().filter(|fact| !learn(&mut graph, fact) && is_whole).collect();
        notes.extend(unplaced_note(&unplaced, main_path).map(|note| note.about(&part.source.path)));
    }
    let summary = parts.iter().find(|part| part.format == FINAL_SUMMARY);
    let kept_subgraphs = summary.map_or(&[][..], |part| &part.build.kept_subgraphs);
    if extent == Extent::Planned {
        notes.extend(heed_summary(&mut graph, kept_subgraphs).map(|note| note.about(main_path)));
    }
    graph.size_nodes();
    if graph.tensors.values().any(Tensor::has_dynamic_batch) {
        let message = "it leaves the batch size open, so MACs and bytes count it as 1";
        notes.push(
            Note::info("batch_assumed", message, "for a larger batch, multiply MACs and rates by its size")
                .about(main_path),
        );
    }
    (graph, Some(parts[main].source))
}

fn place(node: &mut Node, placement: Option<String>) {
    node.device = placement.as_deref().map(|it| device_of(it).to_owned());
    node.placement = placement;
}

/// The trace of the partitioning is written before any subgraph is compiled, and the summary after.
fn heed_summary(graph: &mut Graph, kept_subgraphs: &[String]) -> Option<Note> {
    let stated = graph.totals.npu_nodes?;
    let placed = Vec::from_iter((0..graph.nodes.len()).filter(|&at| graph.nodes[at].is_on_npu()));
    if stated == placed.len() as i64 {
        return None;
    }
    let said = format!("it places {} on the NPU, and the pass summary says {stated}", count(placed.len(), "node"));
    let is_kept =
        |at: &usize| stated > 0 && graph.nodes[*at].subgraph.as_ref().is_some_and(|it| kept_subgraphs.contains(it));
    let (kept, lost): (Vec<usize>, Vec<usize>) = placed.iter().copied().partition(is_kept);
    let has_fallen_back = graph.totals.failed_subgraphs > Some(0) || graph.totals.dropped_subgraphs > Some(0);
    let outcome = if kept.len() as i64 == stated {
        for at in lost {
            place(&mut graph.nodes[at], Some("CPU".to_owned()));
            graph.nodes[at].reason = Some("Its subgraph was not offloaded".to_owned());
        }
        "so the others count as on the CPU"
    } else {
        placed.into_iter().filter(|_| has_fallen_back).for_each(|at| place(&mut graph.nodes[at], None));
        "and no file says which fell back"
    };
    let remedy = "look for errors in the compiler's log, and check that both files come from one build";
    Some(Note::warning("reports_disagree", format!("{said}, {outcome}"), remedy))
}
/// Returns whether the node is in the graph.
fn learn(graph: &mut Graph, fact: &Node) -> bool {
    let Some(at) = [&fact.name].into_iter().chain(&fact.aliases).find_map(|name| graph.find(name)) else {
        return false;
    };
    graph.add_alias(&fact.name, at);
    let is_on_npu = graph.nodes[at].is_on_npu();
    let node = &mut graph.nodes[at];
    node.subgraph = node.subgraph.take().or_else(|| fact.subgraph.clone());
    node.reason = node.reason.take().or_else(|| fact.reason.clone().filter(|_| !is_on_npu));
    node.macs = node.macs.or(fact.macs.filter(|_| node.op_type.as_deref().is_some_and(multiplies)));
    node.layers.extend(fact.layers.iter().cloned());
    true
}

fn unplaced_note(unplaced: &[&Node], graph_path: &str) -> Option<Note> {
    let describe = |node: &&Node| {
        node.reason.as_ref().map_or_else(|| node.name.clone(), |reason| format!("{} ({reason})", node.name))
    };
    (!unplaced.is_empty()).then(|| {
        let message = format!(
            "{graph_path} has no match for {} of this file: {}",
            count(unplaced.len(), "node"),
            some_of(unplaced.iter().map(describe))
        );
        Note::warning(
            "nodes_unmatched",
            message,
            "check that both files come from one build; an EP report names a node only by its output",
        )
    })
}
