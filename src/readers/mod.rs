//! One folder per vendor. Each recognises its own files, and turns them into the common model.
//!
//! Reading has two phases, since a timeline's name and an execution's number depend on the whole run.
//! A reader first returns an `Outline`. The pipeline then names and links the timelines of all readers,
//! and lets each write its bulk rows.

pub(crate) mod amd;
mod format;
pub(crate) mod graphcore;
mod input;
pub(crate) mod intel;
#[cfg(test)]
pub(crate) mod made_up;
pub(crate) mod nvidia;
pub(crate) mod onnx;
pub(crate) mod onnxruntime;
mod outline;
pub(crate) mod qualcomm;
mod sitting;
mod source;
pub(crate) mod stopwatch;
pub(crate) mod vaitrace;

pub(crate) use amd::{LAYER_NAMES, TraceOptions, check_layer_names};
pub(crate) use format::{Format, Role, formats};
pub(crate) use input::Input;
pub(crate) use outline::Outline;
pub(crate) use sitting::{CLOSING, IDLE, Sitting, keep_only, of_formats};
pub(crate) use source::{Defect, Origin, Source};

use crate::error::Result;
use crate::table::Table;

/// Their order settles nothing.
pub(crate) const READERS: &[&dyn Reader] = &[
    &amd::Amd,
    &graphcore::Graphcore,
    &intel::Intel,
    #[cfg(test)]
    &made_up::MadeUp,
    &nvidia::Nvidia,
    &onnx::Onnx,
    &onnxruntime::OnnxRuntime,
    &qualcomm::Qualcomm,
    &stopwatch::Stopwatch,
    &vaitrace::Vaitrace,
];

/// No file holds more runs of a tool. Each becomes a timeline.
pub(crate) const MOST_RUNS_IN_A_FILE: usize = 1000;

/// What to do when no reader finds anything timed.
pub(crate) const HOW_TO_CAPTURE: &str = "set ai_analyzer_profiling (or ONNX Runtime's enable_profiling), run the model, and collect from the working directory, not the cache; other hardware needs vaitrace --txt_summary, QNN's profiling_file_path, trtexec --exportProfile or benchmark_app -report_type average_counters";

pub(crate) trait Reader: Sync + std::fmt::Debug {
    fn rank(&self) -> Rank;

    /// The first that recognises a file has it.
    fn formats(&self) -> &'static [Format];

    /// Its own, beside the common ones.
    fn tables(&self) -> &'static [&'static Table] {
        &[]
    }

    fn habits(&self) -> Habits {
        Habits::default()
    }

    /// Groups those of its files that tell the time by the process that wrote them, the newest first.
    fn sittings<'a>(&self, _: &[&'a Source]) -> Vec<Sitting<'a>> {
        Vec::new()
    }

    /// Once the pipeline has chosen among the sittings, marks any other files that an older process left.
    fn skip_older(&self, _: &mut [&mut Source]) {}

    /// If the file is a whole session by itself, the name that the user gave that, which may be empty.
    fn session_name(&self, _: &Source) -> Option<String> {
        None
    }

    /// Everything but the bulk rows.
    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>>;
}

/// Where readers disagree on a file, a fact or the graph, the one nearest the device is right. Its
/// timelines get their names first, too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// The device's own runtime and compiler.
    Device,
    /// The framework that runs the model.
    Framework,
    /// A tool that watches from outside.
    Tool,
}

/// How a vendor's tools name things.
#[derive(Default)]
pub(crate) struct Habits {
    /// What wrote its files, so that advice can suit it.
    pub(crate) tool: Option<Tool>,
    /// The names of files that say nothing about a run, without extensions. `*` stands for any text.
    pub(crate) generic_names: &'static [&'static str],
    /// Properties that change the work of every layer.
    pub(crate) workload: &'static [&'static str],
    /// Words in compiler settings that differ between passes, or that do not change the build.
    pub(crate) incidental_settings: &'static [&'static str],
    /// Flows whose timelines are numbered in order of start, which can differ in each process.
    pub(crate) session_flows: &'static [&'static str],
    /// What stands before the number that ends a generated name, which can differ likewise.
    pub(crate) generated_marks: &'static [&'static str],
    /// Patterns of what its compiler wraps around a model's names. A name that is too long keeps only their first group.
    pub(crate) wrappers: &'static [&'static str],
}

/// A program that writes profiles.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tool {
    /// As its users call it.
    pub(crate) name: &'static str,
    /// The report with what its files hold where they time no inference.
    pub(crate) report: &'static str,
    pub(crate) is_a_framework: bool,
}

impl Tool {
    /// A report's own advice is for this one.
    pub(crate) const VITIS_AI: Self = Self::new("Vitis AI", "partitioning");

    pub(crate) const fn new(name: &'static str, report: &'static str) -> Self {
        Self { name, report, is_a_framework: false }
    }
}

/// What the user says that the files do not.
#[derive(Debug, Default, Clone)]
pub(crate) struct Hints {
    pub(crate) frequency_mhz: Option<f64>,
    pub(crate) trace: TraceOptions,
    /// The sizes of the model's dynamic dimensions, where no profile shows them.
    pub(crate) dimensions: std::collections::BTreeMap<String, i64>,
}

/// One kind of habit, of every reader.
pub(crate) fn habits(kind: fn(Habits) -> &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    READERS.iter().flat_map(move |reader| kind(reader.habits())).copied()
}

/// The tool that wrote files of these formats. A device's own tool counts before the framework that called it.
pub(crate) fn tool_of(formats: &[String]) -> Option<Tool> {
    let readers =
        READERS.iter().filter(|reader| reader.formats().iter().any(|it| formats.iter().any(|own| own == it.name)));
    readers.filter_map(|reader| reader.habits().tool).min_by_key(|tool| tool.is_a_framework)
}
