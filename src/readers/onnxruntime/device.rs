//! Each node's time on a GPU, as a timeline of its own. The node's own event times only the launch.
//!
//! CUDA's and ROCm's kernels follow the event that launched them. WebGPU's come at the end of the file and on
//! another clock, so they find their inferences by the order in which the nodes ran.

use foldhash::{HashMap, HashSet};

use super::parse::{Descriptions, Event};
use super::recording::{Recording, Role};
use super::stretch::Stretch;
use crate::model::{Execution, Inference, Layer, Measure, Shapes, Tick, Timeline, TimelineKind};
use crate::note::Note;
use crate::wording::count;

const MEASURE: Measure =
    Measure { includes: "from the first kernel to the last", layer_unit: "µs of its kernels on the GPU" };

/// An inference, and a layer of the host's.
type Launcher = (u32, u32);

#[derive(Default)]
pub(super) struct Kernels {
    launched: Vec<(Event, Option<Launcher>)>,
    dispatched: Vec<Event>,
    /// The host's executions, kept only if there are dispatches.
    launchers: Option<Vec<Launcher>>,
}

impl Kernels {
    /// There are none if the profile has no device's events.
    pub(super) fn of(recording: &Recording) -> Option<Self> {
        let [kernels, dispatches] = [Role::Kernel, Role::Dispatch].map(|role| recording.roles.contains(&role));
        (kernels || dispatches).then(|| Self { launchers: dispatches.then(Vec::new), ..Self::default() })
    }

    /// The stretch comes after `earlier` inferences, and its layers are known.
    pub(super) fn add(&mut self, stretch: &Stretch, recording: &Recording, earlier: u32) {
        let launcher = |execution: &Execution| (earlier + execution.inference, execution.layer);
        let (mut last, known) = (None, &recording.descriptions);
        for (event, position) in stretch.events.iter().zip(&stretch.execution_of) {
            match recording.roles[event.subject as usize] {
                Role::Kernel => {
                    let op = &known.subject(event).op_name;
                    let has_its_op = |(node, _): &(&Event, _)| op.is_some() && known.subject(node).op_name == *op;
                    self.launched.push((*event, last.filter(has_its_op).map(|(_, launcher)| launcher)));
                }
                Role::Dispatch => self.dispatched.push(*event),
                _ => last = position.map(|at| (event, launcher(&stretch.executions[at as usize]))),
            }
        }
        self.launchers.iter_mut().for_each(|all| all.extend(stretch.executions.iter().map(launcher)));
    }

    /// `numbers` has each layer's place in `host`, by the number that it had in the stretches.
    pub(super) fn timeline(
        self,
        host: &Timeline,
        numbers: &[u32],
        known: &Descriptions,
        notes: &mut Vec<Note>,
    ) -> Option<Timeline> {
        let renumbered = |(inference, layer): Launcher| (inference, numbers[layer as usize]);
        let launchers = Vec::from_iter(self.launchers.into_iter().flatten().map(renumbered));
        let mut placed = match_by_order(&self.dispatched, &launchers, &host.layers, known);
        let unplaced = self.dispatched.len() - placed.len();
        notes.extend((unplaced > 0).then(|| {
            let message = format!("{} of the GPU's fit no node that ran, and are left out", count(unplaced, "event"));
            Note::warning("kernels_unplaced", message, "profile one session at a time; ort_events keeps them")
        }));

        // What no node launched, such as the copy of an input, is a layer by its own name.
        let (mut layers, mut unowned) = (host.layers.clone(), HashMap::default());
        for (event, launcher) in self.launched {
            let by_time = || {
                let inference = host.inferences.partition_point(|it| it.start <= event.ts).checked_sub(1)?;
                let name = &known.subject(&event).name;
                let layer = *unowned.entry(name).or_insert_with(|| {
                    let op_type = name.starts_with("Memcpy").then(|| name.clone());
                    layers.push(Layer { name: name.clone(), is_named: true, op_type, ..Layer::default() });
                    layers.len() as u32 - 1
                });
                Some((inference as u32, layer))
            };
            placed.extend(launcher.map(renumbered).or_else(by_time).map(|launcher| (launcher, event)));
        }
        assemble(placed, layers, host)
    }
}

/// A node's dispatches in a row belong to its executions in a row, of which there is usually one.
fn match_by_order(
    dispatches: &[Event],
    launchers: &[Launcher],
    layers: &[Layer],
    known: &Descriptions,
) -> Vec<(Launcher, Event)> {
    // A nameless node is known by its operator.
    let key = |event: &Event| known.subject(event).dispatch().map(|(node, op)| if node.is_empty() { op } else { node });
    let keys = HashSet::from_iter(dispatches.iter().filter_map(key));
    let own_key = |layer: &Layer| keys.get(layer.name.as_str()).or(keys.get(layer.op_type.as_deref()?)).copied();
    let layer_keys = Vec::from_iter(layers.iter().map(|layer| own_key(layer).filter(|_| layer.is_queued)));
    let key_of = |launcher: &Launcher| layer_keys[launcher.1 as usize];
    let launchers = Vec::from_iter(launchers.iter().copied().filter(|it| key_of(it).is_some()));
    let wanted = HashSet::from_iter(&layer_keys);
    let dispatches = Vec::from_iter(dispatches.iter().filter(|it| wanted.contains(&key(it))));

    let (mut rows, mut placed) = (launchers.chunk_by(|a, b| key_of(a) == key_of(b)), Vec::new());
    for own in dispatches.chunk_by(|a, b| key(a) == key(b)) {
        let Some(row) = rows.find(|row| key_of(&row[0]) == key(own[0])) else { break };
        placed.extend(own.iter().enumerate().map(|(at, event)| (row[at * row.len() / own.len()], **event)));
    }
    placed
}

fn assemble(mut placed: Vec<(Launcher, Event)>, layers: Vec<Layer>, host: &Timeline) -> Option<Timeline> {
    placed.sort_by_key(|((inference, _), event)| (*inference, event.ts));
    let mut timeline = Timeline {
        kind: TimelineKind::Gpu,
        flow: host.flow,
        measure: Some(MEASURE),
        tick: Tick::Microsecond,
        has_lost_start: placed.first()?.0.0 > 0,
        shapes: Shapes { kinds: host.shapes.kinds.clone(), ..Shapes::default() },
        ..Timeline::default()
    };
    let mut used = indexmap::IndexSet::new();
    for (inference, own) in (0..).zip(placed.chunk_by(|(a, _), (b, _)| a.0 == b.0)) {
        let ((on_host, _), first) = own[0];
        let end = own.iter().map(|(_, event)| event.end()).max()?;
        timeline.inferences.push(Inference { start: first.ts, end, ..host.inferences[on_host as usize] });
        timeline.shapes.kind_of.extend(host.shapes.kind_of.get(on_host as usize));
        timeline.failed.extend(host.failed.contains(&(on_host as usize)).then_some(inference as usize));
        for kernels in own.chunk_by(|(a, _), (b, _)| a == b) {
            // A node's kernels are one execution, so that its work is set against all of them.
            let (layer, start) = (used.insert_full(kernels[0].0.1).0 as u32, kernels[0].1.ts);
            let end = kernels.iter().fold(start, |end, (_, event)| end.saturating_add(event.dur));
            timeline.executions.push(Execution { inference, layer, parent: None, thread: 0, start, end });
        }
    }
    let own_work =
        |(kind, layer, work): &(u32, u32, _)| Some((*kind, used.get_index_of(layer)? as u32, Clone::clone(work)));
    timeline.shapes.work = host.shapes.work.iter().filter_map(own_work).collect();
    let on_the_gpu = |&at: &u32| Layer {
        device: Some("GPU".to_owned()),
        parent: None,
        is_queued: false,
        ..layers[at as usize].clone()
    };
    Some(Timeline { layers: used.iter().map(on_the_gpu).collect(), ..timeline })
}

/// For a profile with no times from the device.
pub(super) fn launch_note(host: &Timeline) -> Option<Note> {
    let queued = Vec::from_iter(host.layers.iter().filter(|layer| layer.is_queued));
    let remedy = match queued.first()?.provider.as_deref().unwrap_or_default().to_lowercase() {
        name if name.starts_with("cuda") => "use an ONNX Runtime that was built with --enable_cuda_profiling",
        name if name.starts_with("rocm") => "use an ONNX Runtime that was built with --enable_rocm_profiling",
        name if name.starts_with("webgpu") => "use an adapter that has timestamp queries",
        name if name.contains("tensorrt") => "ingest what trtexec --exportProfile writes for the model",
        _ => "use the GPU's own profiler",
    };
    let message = format!(
        "the times of {} on the GPU are launch times: how long it took to queue the work, and not to do it",
        count(queued.len(), "node")
    );
    Some(Note::warning("launch_times", message, format!("the whole inference's time holds; for the nodes', {remedy}")))
}
