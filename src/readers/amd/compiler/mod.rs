//! The compiler's files: the model's name, the build's settings, and the graph.

mod graph;

use graph::Part;

use super::parse::compiler::{Build, buffer_info, config, context, ep_report, fused_graph, node_lists, pass_summary};
use super::parse::xrt_summary;
use super::tables::BufferRow;
use super::{
    BUFFER_INFO, CONTEXT, EP_REPORT, FINAL_SUMMARY, FUSED_GRAPH, GOPS, PARTITION_TRACE, PRELIMINARY_SUMMARY,
    UNSUPPORTED_OPS, VITIS_CONFIG, XRT_SUMMARY,
};
use crate::error::Result;
use crate::model::Totals;
use crate::model::tables::LayerEdgeRow;
use crate::note::Note;
use crate::parse::Damage;
use crate::readers::{Format, Input, Outline, Source};
use crate::table::Tables;

type Parser = fn(&str) -> Result<Build, Damage>;

/// In order of precedence. The fused graph comes after them all.
const PARSERS: [(Format, Parser); 8] = [
    (EP_REPORT, ep_report::parse),
    (FINAL_SUMMARY, pass_summary::parse),
    (CONTEXT, context::parse),
    (UNSUPPORTED_OPS, node_lists::parse_reasons),
    (PARTITION_TRACE, node_lists::parse_placement),
    (GOPS, node_lists::parse_work),
    (PRELIMINARY_SUMMARY, pass_summary::parse),
    (VITIS_CONFIG, config::parse),
];

/// Returns the file that gave the graph's nodes.
pub(super) fn read<'a>(input: &mut Input<'a>, outline: &mut Outline<'a>) -> Option<&'a Source> {
    let mut parts = Vec::new();
    for (format, parse) in PARSERS {
        if let Some((source, mut build)) = first_of(input, format, parse) {
            outline.facts.model = outline.facts.model.take().or(build.model.take());
            outline.facts.add_properties("compiler", std::mem::take(&mut build.properties));
            input.note_all(source, build.notes.drain(..));
            parts.push(Part { format, source, build });
        }
    }
    if let Some((source, fused)) = first_of(input, FUSED_GRAPH, fused_graph::parse) {
        parts.push(Part { format: FUSED_GRAPH, source, build: fused.build });
        outline.write_later(move |_, _, out| {
            let mut edges = fused.connections.iter();
            edges
                .try_for_each(|[from_layer, to_layer, tensor]| out.push(&LayerEdgeRow { from_layer, to_layer, tensor }))
        });
    }
    for (_, properties) in input.parse_all(XRT_SUMMARY, |text| Ok(xrt_summary::parse(text))) {
        outline.facts.add_properties("header", properties);
    }
    outline.write_later(|_, input, out| write_buffers(input, out));
    let (graph, main) = graph::assemble(parts, &mut input.notes);
    outline.graph = (main.is_some() || graph.totals != Totals::default()).then_some(graph);
    main
}

/// A graph that names tensors, and none that a layer makes, is of another model. So are its settings.
pub(super) fn drop_if_foreign(input: &mut Input, outline: &mut Outline, main: Option<&Source>) {
    let Some((graph, main)) = outline.graph.as_ref().zip(main) else { return };
    let names_tensors = [Some(EP_REPORT), Some(CONTEXT)].contains(&main.format);
    let mut telling =
        outline.timelines.iter().filter(|it| it.layers.iter().any(|layer| layer.tensor.is_some())).peekable();
    if names_tensors
        && telling.peek().is_some()
        && telling.all(|it| graph.origins_of(&it.layers).iter().all(Option::is_none))
    {
        let message =
            "its graph has none of the tensors that the layers make, so it is of another model and was left out";
        input.note_all(
            main,
            [Note::warning("graph_foreign", message, "give --design the folder of the build that ran")],
        );
        (outline.graph, outline.facts.model) = (None, None);
        outline.facts.properties.retain(|property| property.origin != "compiler");
    }
}

/// The nearest file that parses. The files of two builds must not blend.
fn first_of<'a, T>(
    input: &mut Input<'a>,
    format: Format,
    parse: impl Fn(&str) -> Result<T, Damage>,
) -> Option<(&'a Source, T)> {
    let mut sources = input.sources(format);
    // VAIML draws the graph at several stages, all in one envelope.
    sources
        .retain(|source| !["unfused.viz.json", "schedule.viz.json", "fs.fused.viz.json"].contains(&source.file.name()));
    if let Some(measurement) = input.first_measurement() {
        sources.sort_by_key(|source| measurement.distance_to(source));
    }
    let (at, parsed) = sources.iter().enumerate().find_map(|(at, source)| Some((at, input.parse(source, &parse)?)))?;
    if let Some(other) = sources[at + 1..].iter().find(|other| other.text() != sources[at].text()) {
        let message = format!("{} is of the same kind and differs; this one was taken", other.path);
        input.note_all(
            sources[at],
            [Note::info("builds_ambiguous", message, "give --design the folder of the one build that ran")],
        );
    }
    Some((sources[at], parsed))
}

fn write_buffers(input: &mut Input, out: &mut Tables) -> Result<()> {
    for (source, (buffers, note)) in input.parse_all(BUFFER_INFO, buffer_info::parse) {
        input.note_all(source, note);
        for buffer in &buffers {
            let [l1_bytes, l2_bytes, l3_bytes] = buffer.bytes;
            out.push(&BufferRow {
                file: &source.path,
                layer_order: buffer.layer_order,
                layer_object: buffer.layer.as_deref(),
                kernel: buffer.kernel.as_deref(),
                buffer: &buffer.name,
                element_type: buffer.element.as_deref(),
                l1_bytes,
                l2_bytes,
                l3_bytes,
                transfers: buffer.transfers,
            })?;
        }
    }
    Ok(())
}
