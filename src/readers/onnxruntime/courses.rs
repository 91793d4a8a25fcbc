//! Which layers each inference ran, and on what shapes. Most repeat an earlier one, so each course is kept once.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;

use super::parse::Descriptions;
use super::stretch::Stretch;

/// An execution without its times.
#[derive(Clone, Copy, Hash)]
pub(super) struct Step {
    pub(super) layer: u32,
    /// The first with these shapes and sizes. Details also differ in the allocator's figures.
    pub(super) detail: u32,
}

#[derive(Default)]
pub(super) struct Courses {
    /// The steps of each are in the order in which they ended, so an If follows the nodes of its branch.
    pub(super) distinct: Vec<Vec<Step>>,
    /// By inference. One that is cut off, or ran no node, has none.
    pub(super) of: Vec<Option<u32>>,
    /// By inference, the last step that no other runs.
    pub(super) ends: Vec<Option<Step>>,
    by_hash: HashMap<u64, u32>,
    first_alike: Vec<u32>,
}

/// The same for any order, since threads finish their nodes in any.
pub(super) fn hash_of(steps: impl Iterator<Item = impl std::hash::Hash>) -> u64 {
    let hasher = foldhash::quality::FixedState::default();
    steps.map(|step| hasher.hash_one(step)).fold(0, u64::wrapping_add)
}

impl Courses {
    pub(super) fn new(known: &Descriptions) -> Self {
        let mut first = HashMap::default();
        let details = known.details.iter().map(|it| (&it.input_type_shape, &it.output_type_shape, it.sizes()));
        Self {
            first_alike: details.zip(0..).map(|(key, at)| *first.entry(key).or_insert(at)).collect(),
            ..Self::default()
        }
    }

    /// Takes the next inference, once its executions have their layers.
    pub(super) fn add(&mut self, stretch: &Stretch, own: Range<usize>, is_complete: bool) {
        let step = |at: usize| Step {
            layer: stretch.executions[at].layer,
            detail: self.first_alike[stretch.event_of(at).detail as usize],
        };
        self.ends.push(own.clone().rfind(|&at| stretch.nodes[at].depth == 0).map(step));
        self.of.push((is_complete && !own.is_empty()).then(|| {
            *self.by_hash.entry(hash_of(own.clone().map(step))).or_insert_with(|| {
                let mut positions = Vec::from_iter(own);
                positions.sort_by_key(|&at| stretch.nodes[at].event);
                self.distinct.push(positions.iter().copied().map(step).collect());
                self.distinct.len() as u32 - 1
            })
        }));
    }

    pub(super) fn renumber_layers(&mut self, numbers: &[u32]) {
        let steps = self.distinct.iter_mut().flatten().chain(self.ends.iter_mut().flatten());
        steps.for_each(|step| step.layer = numbers[step.layer as usize]);
    }
}
