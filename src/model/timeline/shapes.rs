//! Inferences of different input shapes are different work. Each kind has its own warm-up.

use std::collections::HashMap;

use super::Timeline;
use crate::model::work::Work;

/// The inputs of a kind of inference.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct InputShapes {
    /// As in `inferences.shapes`.
    pub(crate) text: String,
    pub(crate) phase: Option<Phase>,
}

/// What an inference of a language model gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    FirstToken,
    LaterToken,
}

/// Empty if the source gives no shapes.
#[derive(Default)]
pub(crate) struct Shapes {
    pub(crate) kinds: Vec<InputShapes>,
    /// By inference, a position in `kinds`.
    pub(crate) kind_of: Vec<Option<u32>>,
    /// A kind, a layer, and its work. With only one kind, the layers have that themselves.
    pub(crate) work: Vec<(u32, u32, Work)>,
}

impl Phase {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::FirstToken => "first token",
            Self::LaterToken => "later token",
        }
    }
}

impl Shapes {
    pub(crate) fn of(&self, inference: usize) -> Option<&InputShapes> {
        Some(&self.kinds[(*self.kind_of.get(inference)?)? as usize])
    }
}

impl Timeline {
    /// By inference: whether it is the first of its shapes, and a complete one of them follows. One
    /// with no shapes, such as the replay of a GPU graph, can only be the warm-up of the whole.
    pub(crate) fn warmups(&self) -> Vec<bool> {
        let mut is_warmup = vec![false; self.inferences.len()];
        if let Some(count) = self.stated_warmups {
            return (0..is_warmup.len()).map(|at| at < count).collect();
        }
        if self.has_lost_start {
            return is_warmup;
        }
        let mut first_of_kind = HashMap::new();
        for (at, inference) in self.inferences.iter().enumerate() {
            let first = *first_of_kind.entry(self.shapes.of(at)).or_insert(at);
            if first < at && inference.is_complete && (first == 0 || self.shapes.of(at).is_some()) {
                is_warmup[first] = true;
            }
        }
        is_warmup
    }
}
