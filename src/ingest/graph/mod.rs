//! One graph per run, put together from whichever compiler files there are.
//!
//! The most telling file gives the nodes, and the others add what they know about them. `work`
//! then sizes each node, `links` ties layers to nodes, and `rows` writes the tables.

mod links;
mod regions;
mod rows;
mod work;

use std::collections::{BTreeMap, HashMap};

pub(super) use links::link;
pub(super) use rows::write;
pub(super) use work::{Work, macs_of, multiplies};

use super::sources::Source;
use super::unique::UniqueNames;
use crate::formats::Format;
use crate::formats::compiler::{Build, Node, Totals, device_of};
use crate::formats::tensor::Tensor;
use crate::note::Note;
use crate::wording::{count, some_of};

pub(super) struct Part<'a> {
    pub(super) format: Format,
    pub(super) source: &'a Source,
    pub(super) build: Build,
}

#[derive(Default)]
pub(super) struct Graph {
    /// The format that gave the nodes.
    source: Option<Format>,
    nodes: Vec<Node>,
    /// By node.
    work: Vec<Work>,
    tensors: BTreeMap<String, Tensor>,
    totals: Totals,
    /// Nodes by their names, aliases and outputs.
    by_name: HashMap<String, usize>,
    names: UniqueNames,
    path: String,
    /// For each timeline whose layers are named after tensors, whether any of those is here.
    fits: Vec<bool>,
}

impl Graph {
    pub(super) fn assemble(mut parts: Vec<Part>, notes: &mut Vec<Note>) -> Self {
        let mut graph = Self {
            totals: parts.iter().fold(Totals::default(), |totals, part| totals.or(part.build.totals)),
            ..Self::default()
        };
        // Failing a whole graph, a list of the NPU's nodes or of the CPU's is better than none.
        let is_one_side = |part: &Part| {
            matches!(part.format, Format::Context | Format::UnsupportedOps) && !part.build.facts.is_empty()
        };
        let Some(main) =
            parts.iter().position(|part| !part.build.nodes.is_empty()).or_else(|| parts.iter().position(is_one_side))
        else {
            return graph;
        };
        let Part { format, source, build } = &mut parts[main];
        let is_whole = !build.nodes.is_empty();
        graph.source = Some(if is_whole && *format == Format::Context { Format::EpReport } else { *format });
        graph.path.clone_from(&source.path);
        graph.tensors = build.tensors.drain(..).collect();
        if is_whole { &mut build.nodes } else { &mut build.facts }.drain(..).for_each(|node| graph.add(node));
        if !is_whole || *format == Format::FusedGraph {
            let message = if is_whole {
                "its nodes are fused operators, and not the model's own"
            } else {
                "it lists the nodes of only one device"
            };
            let remedy =
                "set the environment variable XLNX_ONNX_EP_REPORT_FILE=vitisai_ep_report.json when you compile";
            notes.push(
                Note::info("graph_partial", format!("the graph comes from this file, and {message}"), remedy)
                    .about(&source.path),
            );
        }

        let main_path = &parts[main].source.path;
        for part in &parts {
            let lists = if part.format == Format::PartitionTrace { &part.build.nodes } else { &part.build.facts };
            let unplaced: Vec<&Node> = lists.iter().filter(|fact| !graph.learn(fact) && is_whole).collect();
            notes.extend(unplaced_note(&unplaced, main_path).map(|note| note.about(&part.source.path)));
        }
        let summary = parts.iter().find(|part| part.format == Format::FinalSummary);
        notes.extend(graph.heed_summary(summary.map_or(&[], |part| &part.build.kept_subgraphs)));
        graph.work = work::of_nodes(&graph);
        if graph.tensors.values().any(Tensor::has_dynamic_batch) {
            let message = "it leaves the batch size open, so MACs and bytes count it as 1";
            notes.push(
                Note::info("batch_assumed", message, "for a larger batch, multiply MACs and rates by its size")
                    .about(main_path),
            );
        }
        graph
    }

    /// The trace of the partitioning is written before any subgraph is compiled, and the summary after.
    fn heed_summary(&mut self, kept_subgraphs: &[String]) -> Option<Note> {
        let stated = self.totals.npu_nodes.filter(|_| self.source == Some(Format::PartitionTrace))?;
        let placed = Vec::from_iter((0..self.nodes.len()).filter(|&at| self.is_on_npu(at)));
        if stated == placed.len() as i64 {
            return None;
        }
        let said = format!("it places {} on the NPU, and the pass summary says {stated}", count(placed.len(), "node"));
        let is_kept =
            |at: &usize| stated > 0 && self.nodes[*at].subgraph.as_ref().is_some_and(|it| kept_subgraphs.contains(it));
        let (kept, lost): (Vec<usize>, Vec<usize>) = placed.iter().copied().partition(is_kept);
        let has_fallen_back = self.totals.failed_subgraphs > Some(0) || self.totals.dropped_subgraphs > Some(0);
        let outcome = if kept.len() as i64 == stated {
            for at in lost {
                self.nodes[at].placement = Some("CPU".to_owned());
                self.nodes[at].reason = Some("Its subgraph was not offloaded".to_owned());
            }
            "so the others count as on the CPU"
        } else {
            placed.into_iter().filter(|_| has_fallen_back).for_each(|at| self.nodes[at].placement = None);
            "and no file says which fell back"
        };
        let remedy = "look for errors in the compiler's log, and check that both files come from one build";
        Some(Note::warning("reports_disagree", format!("{said}, {outcome}"), remedy).about(&self.path))
    }

    fn foreign_note(&self) -> Option<Note> {
        (!self.fits.is_empty() && !self.fits.contains(&true)).then(|| {
            let message =
                "its graph has none of the tensors that the layers make, so it is of another model and was left out";
            Note::warning("graph_foreign", message, "give --design the folder of the build that ran").about(&self.path)
        })
    }

    fn add(&mut self, mut node: Node) {
        node.name = self.names.take(&node.name);
        for other_name in node.aliases.iter().chain(&node.outputs) {
            self.by_name.entry(other_name.clone()).or_insert(self.nodes.len());
        }
        self.by_name.insert(node.name.clone(), self.nodes.len());
        self.nodes.push(node);
    }

    /// Exporters and quantisers name a node's output after the node, which bridges the files that
    /// know nodes by name and those that know them by output.
    fn find(&self, name: &str) -> Option<usize> {
        ["", "_output_0", "_Output"].iter().find_map(|suffix| self.by_name.get(&format!("{name}{suffix}"))).copied()
    }

    /// Returns whether the node is in the graph.
    fn learn(&mut self, fact: &Node) -> bool {
        let Some(at) = [&fact.name].into_iter().chain(&fact.aliases).find_map(|name| self.find(name)) else {
            return false;
        };
        self.by_name.entry(fact.name.clone()).or_insert(at);
        let is_on_npu = self.is_on_npu(at);
        let node = &mut self.nodes[at];
        node.subgraph = node.subgraph.take().or_else(|| fact.subgraph.clone());
        node.reason = node.reason.take().or_else(|| fact.reason.clone().filter(|_| !is_on_npu));
        node.macs = node.macs.or(fact.macs.filter(|_| node.op_type.as_deref().is_some_and(multiplies)));
        node.layers.extend(fact.layers.iter().cloned());
        true
    }

    fn is_on_npu(&self, node: usize) -> bool {
        self.nodes[node].placement.as_deref().map(device_of) == Some("NPU")
    }

    /// The node that makes a tensor. Graph inputs and constants have none.
    fn producer(&self, tensor: &str) -> Option<usize> {
        self.by_name.get(tensor).copied().filter(|&at| self.nodes[at].outputs.iter().any(|output| output == tensor))
    }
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
