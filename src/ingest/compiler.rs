//! The compiler's files: the model's name, the build's settings, and the graph.

use super::builder::RunBuilder;
use super::graph::{Graph, Part};
use super::sources::Source;
use crate::error::Result;
use crate::formats::compiler::{Build, buffer_info, config, context, ep_report, fused_graph, node_lists, pass_summary};
use crate::formats::{Damage, Format, xrt_summary};
use crate::note::Note;
use crate::schema::{BufferRow, LayerEdgeRow};

type Parser = fn(&str) -> Result<Build, Damage>;

/// In order of precedence. The fused graph comes after them all.
const PARSERS: [(Format, Parser); 8] = [
    (Format::EpReport, ep_report::parse),
    (Format::FinalSummary, pass_summary::parse),
    (Format::Context, context::parse),
    (Format::UnsupportedOps, node_lists::parse_reasons),
    (Format::PartitionTrace, node_lists::parse_placement),
    (Format::Gops, node_lists::parse_work),
    (Format::PreliminarySummary, pass_summary::parse),
    (Format::VitisConfig, config::parse),
];

pub(super) fn read(run: &mut RunBuilder) -> Result<()> {
    let mut parts = Vec::new();
    for (format, parse) in PARSERS {
        if let Some((source, mut build)) = first_of(run, format, parse) {
            run.model = run.model.take().or(build.model.take());
            run.add_properties("compiler", std::mem::take(&mut build.properties));
            run.note_all(source, build.notes.drain(..));
            parts.push(Part { format, source, build });
        }
    }
    if let Some((source, fused)) = first_of(run, Format::FusedGraph, fused_graph::parse) {
        fused.connections.iter().try_for_each(|[from_layer, to_layer, tensor]| {
            run.out.push(&LayerEdgeRow { from_layer, to_layer, tensor })
        })?;
        parts.push(Part { format: Format::FusedGraph, source, build: fused.build });
    }
    run.graph = Graph::assemble(parts, &mut run.notes);

    for (_, properties) in run.parse_all(Format::XrtSummary, |text| Ok(xrt_summary::parse(text))) {
        run.add_properties("header", properties);
    }
    read_buffers(run)
}

/// The nearest file that parses. The files of two builds must not blend.
fn first_of<'a, T>(
    run: &mut RunBuilder<'a>,
    format: Format,
    parse: impl Fn(&str) -> Result<T, Damage>,
) -> Option<(&'a Source, T)> {
    let mut sources = run.sources(format);
    // VAIML draws the graph at several stages, all in one envelope.
    sources
        .retain(|source| !["unfused.viz.json", "schedule.viz.json", "fs.fused.viz.json"].contains(&source.file.name()));
    if let Some(measurement) = run.first_measurement() {
        sources.sort_by_key(|source| measurement.distance_to(source));
    }
    let (at, parsed) = sources.iter().enumerate().find_map(|(at, source)| Some((at, run.parse(source, &parse)?)))?;
    if let Some(other) = sources[at + 1..].iter().find(|other| other.text() != sources[at].text()) {
        let message = format!("{} is of the same kind and differs; this one was taken", other.path);
        run.note_all(
            sources[at],
            [Note::info("builds_ambiguous", message, "give --design the folder of the one build that ran")],
        );
    }
    Some((sources[at], parsed))
}

fn read_buffers(run: &mut RunBuilder) -> Result<()> {
    for (source, (buffers, note)) in run.parse_all(Format::BufferInfo, buffer_info::parse) {
        run.note_all(source, note);
        for buffer in &buffers {
            let [l1_bytes, l2_bytes, l3_bytes] = buffer.bytes;
            run.out.push(&BufferRow {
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
