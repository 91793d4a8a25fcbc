//! A model as its author exported it, before any runtime fused or renamed its nodes. It holds no weights.

mod inference;
mod work;

use std::collections::BTreeMap;

pub(crate) use inference::{Known, Sizes};

use super::operators;

#[derive(Default)]
pub(crate) struct Network {
    /// The path, as the tables give it.
    pub(crate) file: String,
    /// The file's name without its extension.
    pub(crate) name: String,
    /// The user named it. Otherwise it was only found beside the capture.
    pub(crate) is_given: bool,
    /// The value of `source_files.format`.
    pub(crate) format: &'static str,
    pub(crate) producer: Option<String>,
    pub(crate) opset: Option<i64>,
    pub(crate) has_external_data: bool,
    /// Each comes after those that it reads from. The bodies of branches and loops are among them.
    pub(crate) steps: Vec<Step>,
    pub(crate) values: Vec<Value>,
    /// What a caller must give, as positions in `values`.
    pub(crate) inputs: Vec<usize>,
}

/// A node.
#[derive(Default)]
pub(crate) struct Step {
    /// Failing one of its own, that of its first output.
    pub(crate) name: String,
    /// What a runtime calls it if it has no name.
    pub(crate) alias: Option<String>,
    /// The node of the float model that it stands for. `None` for one that a quantiser added.
    pub(crate) origin: Option<String>,
    pub(crate) op_type: String,
    /// A function or a custom operator, which could do anything.
    pub(crate) is_opaque: bool,
    /// It lies in a branch or a loop, so it may run any number of times.
    pub(crate) is_in_a_body: bool,
    pub(crate) block: Option<String>,
    /// Positions in `values`, with gaps for those left out. After its own, a branch or a loop reads its bodies' outputs.
    pub(crate) inputs: Vec<Option<usize>>,
    pub(crate) outputs: Vec<Option<usize>>,
    pub(crate) attributes: BTreeMap<String, serde_json::Value>,
    /// That of its outputs.
    pub(crate) nature: Nature,
}

/// A tensor.
#[derive(Default)]
pub(crate) struct Value {
    pub(crate) name: String,
    pub(crate) element: Option<&'static str>,
    /// Its shape, as far as the file states it.
    pub(crate) stated: Option<Vec<Dimension>>,
    /// Its content lies in the model, or in a file beside it.
    pub(crate) is_stored: bool,
    /// That content, if it is small enough to be a shape or the like.
    pub(crate) numbers: Option<Vec<f64>>,
    pub(crate) nature: Nature,
    pub(crate) producer: Option<usize>,
    pub(crate) readers: Vec<usize>,
    pub(crate) is_an_output: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Dimension {
    Fixed(i64),
    Named(String),
    Open,
}

/// What a tensor depends on.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Nature {
    /// On nothing, so a runtime works it out once.
    Constant,
    /// On the inputs' shapes alone.
    Shape,
    #[default]
    Data,
}

impl Step {
    pub(crate) fn reads(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().flatten().copied()
    }

    pub(crate) fn makes(&self) -> impl Iterator<Item = usize> {
        self.outputs.iter().flatten().copied()
    }

    /// Whether it has MACs in every inference, known or not.
    pub(crate) fn multiplies(&self) -> bool {
        self.nature != Nature::Constant && (self.is_opaque || operators::multiplies(&self.op_type))
    }
}

impl Network {
    /// The names of its inputs' dynamic dimensions.
    pub(crate) fn dimensions(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().flat_map(|&input| self.values[input].stated.iter().flatten()).filter_map(|it| match it {
            Dimension::Named(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The steps whose data this one reads.
    pub(crate) fn before(&self, step: usize) -> impl Iterator<Item = usize> {
        self.steps[step].reads().filter_map(|value| self.values[value].producer).filter(|&it| self.moves_data(it))
    }

    /// The steps that read its data, and not only its shape.
    pub(crate) fn after(&self, step: usize) -> impl Iterator<Item = usize> {
        self.steps[step]
            .makes()
            .flat_map(|value| &self.values[value].readers)
            .copied()
            .filter(|&it| self.moves_data(it))
    }

    pub(crate) fn moves_data(&self, step: usize) -> bool {
        self.steps[step].nature == Nature::Data
    }
}
