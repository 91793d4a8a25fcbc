//! What a reader returns.

use super::input::Input;
use crate::error::Result;
use crate::model::network::Network;
use crate::model::{Facts, Graph, Timeline};
use crate::table::Tables;

#[derive(Default)]
pub(crate) struct Outline<'a> {
    pub(crate) timelines: Vec<Timeline>,
    pub(crate) graph: Option<Graph>,
    /// The models among the files, of which any may have run.
    pub(crate) networks: Vec<Network>,
    pub(crate) facts: Facts,
    pub(crate) bulk: Vec<BulkRows<'a>>,
}

/// Writes rows that are too many for the model, or that only this reader has. It is given the reader's
/// own timelines, with their names.
pub(crate) type BulkRows<'a> = Box<dyn FnOnce(&[Timeline], &mut Input<'a>, &mut Tables) -> Result<()> + 'a>;

impl<'a> Outline<'a> {
    /// Settles the timeline, and returns its position.
    pub(crate) fn add(&mut self, mut timeline: Timeline, input: &mut Input) -> usize {
        input.notes.extend(timeline.settle());
        input.has_measurements = true;
        self.timelines.push(timeline);
        self.timelines.len() - 1
    }

    pub(crate) fn write_later(
        &mut self,
        write: impl FnOnce(&[Timeline], &mut Input<'a>, &mut Tables) -> Result<()> + 'a,
    ) {
        self.bulk.push(Box::new(write));
    }
}
