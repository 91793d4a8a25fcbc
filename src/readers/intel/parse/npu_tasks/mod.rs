//! The task trace of one inference on an Intel NPU, from `NPU_PRINT_PROFILING`.
//!
//! Three levels cover the same time: layers, their tasks, and the variants of a DPU task. Intel's
//! DPU is its matrix engine, and has nothing to do with AMD's.

pub(crate) mod json_form;
pub(crate) mod text_form;

use crate::note::Note;
use crate::parse::{Damage, Properties, time};
use crate::wording::duration;

const ENGINES: [&str; 4] = ["DPU", "SW", "DMA", "M2I"];

#[derive(Debug, Default)]
pub(crate) struct Trace {
    /// In order of start.
    pub(crate) layers: Vec<Span>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) clock_mhz: Option<f64>,
    /// The figures that the file states, in microseconds.
    pub(crate) statistics: Properties,
    pub(crate) notes: Vec<Note>,
}

/// A layer, from the start of its first task to the end of its last.
#[derive(Debug)]
pub(crate) struct Span {
    pub(crate) name: String,
    pub(crate) op_type: Option<String>,
    pub(crate) start_ns: i64,
    pub(crate) end_ns: i64,
}

#[derive(Debug)]
pub(crate) struct Task {
    /// `<layer>?t_<Type>/<suffix>/...`.
    pub(crate) name: String,
    pub(crate) engine: &'static str,
    pub(crate) start_ns: i64,
    pub(crate) duration_ns: i64,
    pub(crate) active_cycles: Option<i64>,
    pub(crate) stall_cycles: Option<i64>,
}

impl Task {
    pub(crate) fn layer(&self) -> &str {
        self.name.rsplit_once('?').map_or(&self.name, |(layer, _)| layer)
    }

    pub(crate) fn end_ns(&self) -> i64 {
        self.start_ns + self.duration_ns
    }

    pub(crate) fn cluster(&self) -> Option<i32> {
        self.suffix("cluster_")
    }

    pub(crate) fn is_variant(&self) -> bool {
        self.suffix("variant_").is_some()
    }

    fn suffix(&self, kind: &str) -> Option<i32> {
        let suffixes = self.name.rsplit_once('?')?.1.rsplit('/');
        suffixes.into_iter().find_map(|suffix| suffix.trim_start_matches('_').strip_prefix(kind)?.parse().ok())
    }
}

impl Trace {
    /// `stated_ns` is the file's own sum of task times, which is a check within each task's rounding.
    fn finish(mut self, stated_ns: Option<i64>) -> Result<Self, Damage> {
        if self.layers.is_empty() && self.tasks.is_empty() {
            return Err(Damage::new("holds no layers and no tasks"));
        }
        self.layers.sort_by_key(|layer| layer.start_ns);
        let sum = time::total(self.tasks.iter().filter(|task| !task.is_variant()).map(|task| task.duration_ns));
        if let Some(stated) = stated_ns.filter(|stated| (stated - sum).abs() > 6 * self.tasks.len() as i64 + 10) {
            let [sum, stated] = [sum, stated].map(|ns| duration(ns as f64 / 1e3));
            let message = format!("its tasks add up to {sum}, and its total says {stated}");
            self.notes.push(Note::warning("total_mismatch", message, "if the file was edited, take the original"));
        }
        Ok(self)
    }
}

fn engine(name: &str) -> Option<&'static str> {
    ENGINES.into_iter().find(|engine| *engine == name).or(name.eq_ignore_ascii_case("shave").then_some("SW"))
}

fn op_type(name: &str) -> Option<String> {
    (!["", "<unknown>"].contains(&name)).then(|| name.to_owned())
}
