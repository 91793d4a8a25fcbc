//! What must be known of a timeline's executions before they are written. It takes them an inference at a time,
//! so a reader with millions need not keep them.

use indexmap::IndexSet;

use super::{Execution, Inference};

#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) by_inference: Vec<Content>,
    pub(crate) executions: usize,
    /// The layers that inferences ran at the top, each set sorted and kept once.
    pub(super) outermost: IndexSet<Vec<u32>, foldhash::fast::RandomState>,
    /// By layer, as far as any has run.
    pub(super) is_timed: Vec<bool>,
    /// Of the first inference.
    pub(super) first_layer: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Content {
    /// The length of the union of the outermost executions, which overlap in parallel mode.
    pub(crate) covered: i64,
    /// The first start and the last end.
    pub(crate) extent: Option<(i64, i64)>,
    /// A position in `Contents::outermost`.
    pub(super) outermost: usize,
    pub(super) last_outermost: Option<u32>,
}

impl Contents {
    /// Takes the next inference.
    pub(crate) fn add(&mut self, inference: &Inference, executions: &[Execution]) {
        let (mut covered, mut reached, mut layers) = (0, inference.start, Vec::with_capacity(executions.len()));
        let mut extent = executions.first().map(|first| (first.start, first.end));
        for execution in executions {
            extent = extent.map(|(start, end)| (start.min(execution.start), end.max(execution.end)));
            self.is_timed.resize(self.is_timed.len().max(execution.layer as usize + 1), false);
            self.is_timed[execution.layer as usize] = true;
            if execution.parent.is_none() {
                let end = execution.end.min(inference.end);
                covered += (end - execution.start.max(reached)).max(0);
                reached = reached.max(end);
                layers.push(execution.layer);
            }
        }
        if self.by_inference.is_empty() {
            self.first_layer = executions.first().map(|first| first.layer);
        }
        let last_outermost = layers.last().copied();
        let outermost = self.outermost.insert_full(as_a_set(layers)).0;
        self.by_inference.push(Content { covered, extent, outermost, last_outermost });
        self.executions += executions.len();
    }

    /// Each layer has the number at its place from now on.
    pub(crate) fn renumber_layers(&mut self, numbers: &[u32]) {
        let renumbered = |layer: u32| numbers[layer as usize];
        self.outermost =
            self.outermost.drain(..).map(|it| as_a_set(it.into_iter().map(renumbered).collect())).collect();
        self.by_inference.iter_mut().for_each(|it| it.last_outermost = it.last_outermost.map(renumbered));
        self.first_layer = self.first_layer.map(renumbered);
        let were_timed = std::mem::replace(&mut self.is_timed, vec![false; numbers.len()]);
        numbers.iter().zip(were_timed).for_each(|(&number, is_timed)| self.is_timed[number as usize] = is_timed);
    }
}

fn as_a_set(mut layers: Vec<u32>) -> Vec<u32> {
    layers.sort_unstable();
    layers.dedup();
    layers
}
