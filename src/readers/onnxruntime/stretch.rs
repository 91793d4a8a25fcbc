//! The events of one stretch, with each node's parent and inference worked out.

use std::io;
use std::ops::Range;

use super::calls::Assigned;
use super::parse::Event;
use super::recording::{Bound, Recording, Role};
use super::spool::Spool;
use super::{Node, nesting};
use crate::model::Execution;

/// Its positions and its inferences count from its own start.
pub(super) struct Stretch {
    pub(super) events: Vec<Event>,
    /// In order of inference, and then of start.
    pub(super) nodes: Vec<Node>,
    /// The same, with no layers yet.
    pub(super) executions: Vec<Execution>,
    /// By event.
    pub(super) execution_of: Vec<Option<u32>>,
    pub(super) assigned: Assigned,
}

impl Stretch {
    pub(super) fn read(recording: &Recording, bounds: [Bound; 2], spool: &Spool) -> io::Result<Self> {
        let events = recording.events_in(bounds, spool)?;
        let (mut nodes, mut executors) = (Vec::with_capacity(events.len()), Vec::new());
        for (at, event) in (0..).zip(&events) {
            match recording.roles[event.subject as usize] {
                Role::Node => nodes.push(at),
                Role::Executor => executors.push(at),
                _ => {}
            }
        }
        let mut nodes = nesting::nest(&events, nodes, &executors);
        let assigned = recording.calls.assign(bounds[0].calls..bounds[1].calls, &events, bounds[0].events, &mut nodes);
        nodes.sort_unstable_by_key(|node| (node.inference, events[node.event as usize].ts, node.depth, node.event));

        let mut execution_of = vec![None; events.len()];
        let execution = |(position, node): (usize, &Node)| {
            execution_of[node.event as usize] = Some(position as u32);
            let (event, parent) = (&events[node.event as usize], node.parent.and_then(|it| execution_of[it as usize]));
            Execution {
                inference: node.inference,
                layer: 0,
                parent,
                thread: event.tid,
                start: event.ts,
                end: event.end(),
            }
        };
        let executions = nodes.iter().enumerate().map(execution).collect();
        Ok(Self { events, nodes, executions, execution_of, assigned })
    }

    /// The positions of each inference's executions.
    pub(super) fn by_inference(&self) -> Vec<Range<usize>> {
        let start = |inference: usize| self.nodes.partition_point(|node| (node.inference as usize) < inference);
        (0..self.assigned.inferences.len()).map(|inference| start(inference)..start(inference + 1)).collect()
    }

    pub(super) fn event_of(&self, execution: usize) -> &Event {
        &self.events[self.nodes[execution].event as usize]
    }
}
