//! Layers, inferences and executions on one clock.

mod completeness;
mod contents;
mod fed;
mod rows;
mod shapes;

use contents::Contents;
pub(crate) use fed::Fed;
pub(crate) use shapes::{InputShapes, Phase, Shapes};

use super::Property;
use super::unique::UniqueNames;
use super::work::Work;
use crate::note::Note;
use crate::parse::time::Latency;

/// Times are ticks.
#[derive(Default)]
pub(crate) struct Timeline {
    pub(crate) kind: TimelineKind,
    /// Its inferences are whole, as the program that asked for them sees them, and not one device's part.
    pub(crate) spans_inference: bool,
    /// The tool that wrote it, or the way in which it did.
    pub(crate) flow: &'static str,
    pub(crate) file: String,
    /// The name that the user gave its session.
    pub(crate) session: Option<String>,
    /// For a source whose times cannot be set against another's of its kind.
    pub(crate) measure: Option<Measure>,
    pub(crate) tick: Tick,
    pub(crate) clock: Option<Clock>,
    /// The tick that the tables count from.
    pub(crate) origin: i64,
    /// Earlier inferences may have been lost, so the first one here is no warm-up.
    pub(crate) has_lost_start: bool,
    /// `Execution::thread` means something.
    pub(crate) has_threads: bool,
    pub(crate) relation: Relation,
    /// In execution order.
    pub(crate) layers: Vec<Layer>,
    /// In order of start.
    pub(crate) inferences: Vec<Inference>,
    /// In order of inference, and then of start. A reader with too many to hold fills `contents` itself,
    /// and calls `write_executions` with its bulk rows.
    pub(crate) executions: Vec<Execution>,
    pub(crate) contents: Contents,
    /// In place of the inferences and executions, from a source that gives each layer one time.
    pub(crate) reported: Option<Reported>,
    pub(crate) shapes: Shapes,
    pub(crate) fed: Fed,
    /// The inferences that the source shows to have failed.
    pub(crate) failed: Vec<usize>,
    /// This many of the last inferences replay a recording of an earlier one, and have no layers.
    pub(crate) replays: usize,
    /// This many inferences are the warm-up, if the source says so.
    pub(crate) stated_warmups: Option<usize>,
    /// From a source that counts work in cycles which no clock turns into time.
    pub(crate) counted: Option<Counted>,
    /// Stored under keys that start with the timeline's name.
    pub(crate) properties: Vec<Property>,
    /// By inference. Set by `settle`.
    pub(crate) is_warmup: Vec<bool>,
    /// Set by the pipeline, once it has every reader's timelines.
    pub(crate) name: String,
    /// The `execution_id` of the first execution. Set with the name.
    pub(crate) first_execution_id: i64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Measure {
    /// What its latency includes.
    pub(crate) includes: &'static str,
    /// What a layer's time is.
    pub(crate) layer_unit: &'static str,
}

#[derive(Default)]
pub(crate) struct Counted {
    pub(crate) by_inference: Vec<i64>,
    pub(crate) by_execution: Vec<i64>,
}

/// What a timeline times.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TimelineKind {
    /// A runtime's layers, on whichever device.
    #[default]
    Host,
    Npu,
    Gpu,
    /// A program's functions.
    Cpu,
    /// Its calls to a driver.
    Api,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) enum Tick {
    /// Of the timeline's `clock`.
    Cycle,
    Microsecond,
    #[default]
    Nanosecond,
}

/// How a timeline's layers relate to the nodes of the model.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    /// Each layer's `nodes` are all that is known.
    #[default]
    Stated,
    /// Each layer is a node. With no other graph, they make the graph.
    Same,
    /// A compiler made them. Each takes its work from the first of its `tensor` and `nodes` that the graph has.
    Compiled,
}

/// The figures that a tool worked out itself.
pub(crate) struct Reported {
    pub(crate) basis: Basis,
    /// By layer, its nanoseconds if it ran.
    pub(crate) times: Vec<Option<i64>>,
    pub(crate) latency: Latency,
    pub(crate) device: Option<String>,
    pub(crate) error: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Basis {
    /// A mean over inferences.
    Average,
    /// A sum over a whole collection.
    Total,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Clock {
    pub(crate) mhz: f64,
    pub(crate) source: &'static str,
}

#[derive(Debug, Default, Clone)]
pub(crate) struct Layer {
    pub(crate) name: String,
    pub(crate) is_named: bool,
    pub(crate) op_type: Option<String>,
    pub(crate) device: Option<String>,
    pub(crate) work: Work,
    pub(crate) provider: Option<String>,
    pub(crate) kernel: Option<String>,
    pub(crate) timer_id: Option<i64>,
    pub(crate) parent: Option<u32>,
    /// The nodes that it may stand for; once it is linked, those that it does.
    pub(crate) nodes: Vec<String>,
    /// The tensor that it makes, which identifies its work even with no graph.
    pub(crate) tensor: Option<String>,
    /// It is a part of the model that was compiled as a whole.
    pub(crate) is_subgraph: bool,
    /// Its time is that of queueing its work on a device.
    pub(crate) is_queued: bool,
    /// Its nodes as the float model names them, the main one first. Empty if only its own name is known.
    pub(crate) origins: Vec<String>,
    /// How many of a model's nodes it runs, once it is linked to one.
    pub(crate) model_nodes: Option<usize>,
    pub(crate) block: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Inference {
    pub(crate) start: i64,
    pub(crate) end: i64,
    /// False if the source shows that records are missing. `settle` also checks the layers.
    pub(crate) is_complete: bool,
}

/// The numbers are positions in the timeline's lists.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Execution {
    pub(crate) inference: u32,
    pub(crate) layer: u32,
    pub(crate) parent: Option<u32>,

    pub(crate) thread: i64,
    pub(crate) start: i64,
    pub(crate) end: i64,
}

impl TimelineKind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Npu => "npu",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Api => "api",
        }
    }
}

impl Timeline {
    /// Makes the layers' names unique, and finds the incomplete inferences and the warm-ups.
    pub(crate) fn settle(&mut self) -> Vec<Note> {
        let mut names = UniqueNames::reserving(self.layers.iter().map(|layer| layer.name.clone()));
        self.layers.iter_mut().for_each(|layer| layer.name = names.take(&layer.name));
        let mut rest = &self.executions[..];
        for (number, inference) in (0..).zip(&self.inferences).skip(self.contents.by_inference.len()) {
            let own = rest.split_off(..rest.iter().take_while(|execution| execution.inference == number).count());
            self.contents.add(inference, own.unwrap_or_default());
        }
        let notes = completeness::check(self);
        self.is_warmup = self.warmups();
        notes.into_iter().map(|note| note.about(&self.file)).collect()
    }

    /// By layer, whether it ever ran.
    pub(crate) fn timed_layers(&self) -> Vec<bool> {
        if let Some(reported) = &self.reported {
            return reported.times.iter().map(Option::is_some).collect();
        }
        (0..self.layers.len()).map(|layer| self.contents.is_timed.get(layer) == Some(&true)).collect()
    }

    pub(crate) fn layer_name(&self, execution: &Execution) -> &str {
        &self.layers[execution.layer as usize].name
    }

    pub(crate) fn execution_id(&self, position: u32) -> i64 {
        self.first_execution_id + i64::from(position)
    }

    /// Whether statistics count the inference.
    pub(crate) fn is_steady(&self, inference: u32) -> bool {
        self.inferences[inference as usize].is_complete && !self.is_warmup[inference as usize]
    }

    pub(crate) fn nanoseconds(&self, ticks: i64) -> i64 {
        match (self.tick, self.clock) {
            (Tick::Cycle, Some(clock)) => (ticks as f64 * 1000.0 / clock.mhz).round() as i64,
            (Tick::Microsecond, _) => ticks.saturating_mul(1000),
            _ => ticks,
        }
    }

    pub(crate) fn cycles(&self, ticks: i64) -> Option<i64> {
        (self.tick == Tick::Cycle).then_some(ticks)
    }
}
