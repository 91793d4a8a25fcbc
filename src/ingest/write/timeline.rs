//! A timeline's rows in the common tables.

use crate::error::Result;
use crate::model::tables::{
    ExecutionRow, InferenceRow, LayerNodeRow, LayerRow, LayerShapeRow, ReportedRow, TimelineRow,
};
use crate::model::{Basis, Graph, Phase, Reported, Timeline};
use crate::parse::time::{self, Latency};
use crate::table::Tables;

pub(super) fn write(timeline: &Timeline, graph: &Graph, out: &mut Tables) -> Result<()> {
    out.push(&TimelineRow {
        timeline: &timeline.name,
        flow: timeline.flow,
        file: &timeline.file,
        clock_mhz: timeline.clock.map(|clock| clock.mhz),
        clock_source: timeline.clock.map(|clock| clock.source),
        origin_cycle: timeline.cycles(timeline.origin),
        kind: timeline.kind.as_str(),
        spans_inference: timeline.spans_inference,
        session: timeline.session.as_deref(),
        includes: timeline.measure.map(|it| it.includes),
        layer_unit: timeline.measure.map(|it| it.layer_unit),
    })?;
    write_layers(timeline, graph, out)?;
    write_layer_shapes(timeline, out)?;
    write_inferences(timeline, out)?;
    timeline.write_executions(&timeline.executions, 0, out)?;
    timeline
        .reported
        .iter()
        .try_for_each(|it| write_reported(timeline, it, out).and_then(|()| write_means(timeline, it, out)))
}

fn write_layer_shapes(timeline: &Timeline, out: &mut Tables) -> Result<()> {
    timeline.shapes.work.iter().try_for_each(|(kind, layer, work)| {
        out.push(&LayerShapeRow {
            timeline: &timeline.name,
            shapes: &timeline.shapes.kinds[*kind as usize].text,
            layer: &timeline.layers[*layer as usize].name,
            layer_shapes: work.shapes.as_deref(),
            macs: work.macs,
            input_bytes: work.input_bytes,
            weight_bytes: work.weight_bytes,
            output_bytes: work.output_bytes,
        })
    })
}

fn write_layers(timeline: &Timeline, graph: &Graph, out: &mut Tables) -> Result<()> {
    for ((ordinal, layer), is_timed) in (0..).zip(&timeline.layers).zip(timeline.timed_layers()) {
        let origins =
            (!layer.origins.is_empty()).then(|| "\n".repeat(layer.is_subgraph.into()) + &layer.origins.join("\n"));
        out.push(&LayerRow {
            timeline: &timeline.name,
            layer: &layer.name,
            ordinal,
            op_type: layer.op_type.as_deref(),
            device: layer.device.as_deref(),
            shapes: layer.work.shapes.as_deref(),
            macs: layer.work.macs,
            input_bytes: layer.work.input_bytes,
            weight_bytes: layer.work.weight_bytes,
            output_bytes: layer.work.output_bytes,
            parent_layer: layer.parent.map(|parent| timeline.layers[parent as usize].name.as_str()),
            provider: layer.provider.as_deref(),
            kernel: layer.kernel.as_deref(),
            timer_id: layer.timer_id,
            is_named: layer.is_named,
            is_timed,
            block: layer.block.as_deref(),
            model_nodes: layer.model_nodes.map(|count| count as i64),
            origins: origins.as_deref(),
            is_subgraph: layer.is_subgraph,
            is_queued: layer.is_queued,
        })?;
        for (place, node) in layer.nodes.iter().enumerate() {
            let (macs, is_main) = match layer.model_nodes.filter(|_| graph.is_the_model) {
                Some(count) => {
                    let own = graph.find(node).filter(|_| count > 0).and_then(|at| graph.work[at].macs);
                    (own, Some(place == 0 && !layer.is_subgraph))
                }
                None => (layer.work.macs, None),
            };
            out.push(&LayerNodeRow { timeline: &timeline.name, layer: &layer.name, node, macs, is_main })?;
        }
    }
    Ok(())
}

fn write_inferences(timeline: &Timeline, out: &mut Tables) -> Result<()> {
    for ((number, inference), content) in (0..).zip(&timeline.inferences).zip(&timeline.contents.by_inference) {
        let (length, shapes) = (inference.end - inference.start, timeline.shapes.of(number as usize));
        out.push(&InferenceRow {
            timeline: &timeline.name,
            inference: number,
            start_ns: timeline.nanoseconds(inference.start - timeline.origin),
            duration_ns: timeline.nanoseconds(length),
            cycles: timeline.counted.as_ref().map(|it| it.by_inference[number as usize]).or(timeline.cycles(length)),
            is_complete: inference.is_complete,
            is_warmup: timeline.is_warmup[number as usize],
            unattributed_ns: timeline.nanoseconds(length - content.covered),
            trailing_ns: content.extent.map(|(_, end)| timeline.nanoseconds((inference.end - end).max(0))),
            leading_ns: content.extent.map(|(start, _)| timeline.nanoseconds((start - inference.start).max(0))),
            shapes: shapes.map(|shapes| shapes.text.as_str()),
            phase: shapes.and_then(|shapes| shapes.phase).map(Phase::as_str),
        })?;
    }
    Ok(())
}

fn basis_of(reported: &Reported) -> &'static str {
    match reported.basis {
        Basis::Average => "average",
        Basis::Total => "total",
    }
}

fn write_reported(timeline: &Timeline, reported: &Reported, out: &mut Tables) -> Result<()> {
    let Latency { inferences, median_ns, p95_ns, mean_ns, min_ns, max_ns, first_ns, elapsed_ns, frames_per_s } =
        reported.latency;
    let times = reported.times.iter().flatten().copied();
    out.push(&ReportedRow {
        timeline: &timeline.name,
        basis: basis_of(reported),
        device: reported.device.as_deref(),
        inferences,
        median_ns,
        p95_ns,
        mean_ns,
        min_ns,
        max_ns,
        first_ns,
        elapsed_ns,
        frames_per_s,
        layer_sum_ns: times.clone().next().map(|_| time::total(times)),
        error: reported.error.as_deref(),
    })
}

fn write_means(timeline: &Timeline, reported: &Reported, out: &mut Tables) -> Result<()> {
    let timed = timeline.layers.iter().zip(&reported.times).filter_map(|(layer, ns)| Some((layer, (*ns)?)));
    (0..).zip(timed).try_for_each(|(position, (layer, ns))| {
        out.push(&ExecutionRow {
            timeline: &timeline.name,
            inference: None,
            layer: &layer.name,
            op_type: layer.op_type.as_deref(),
            execution_id: timeline.execution_id(position),
            parent_id: None,
            thread: None,
            basis: basis_of(reported),
            start_ns: None,
            duration_ns: ns,
            self_ns: ns,
            cycles: timeline.counted.as_ref().map(|it| it.by_execution[position as usize]),
            start_cycle: None,
        })
    })
}
