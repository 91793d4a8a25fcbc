//! Finds the node that runs each node: a Loop, an If, or any other operator with a subgraph.
//!
//! A parent contains its children in time, on one thread. Start and length are each cut down to
//! whole microseconds, so a child can seem to end a microsecond late, and a node that only touches
//! another's edge could be its child or its neighbour. File order settles that: a subgraph's nodes
//! are followed by the executor's pass over them, and then by their parent.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Node;
use super::parse::Event;

/// `nodes` and `executors` are positions in `events`, in file order. In the result a parent comes
/// before its children.
pub(super) fn nest(events: &[Event], mut nodes: Vec<u32>, executors: &[u32]) -> Vec<Node> {
    let event = |at: u32| &events[at as usize];
    let contains = |outer: u32, inner: u32| {
        let (parent, child) = (event(outer), event(inner));
        let is_well_inside = child.ts < parent.end() && (child.ts > parent.ts || child.dur > 0);
        let has_executor_between = || {
            let later = &executors[executors.partition_point(|&at| at < inner)..];
            later
                .iter()
                .take_while(|&&at| at < outer)
                .any(|&at| event(at).tid == child.tid && (parent.ts..=child.ts).contains(&event(at).ts))
        };
        child.end() <= parent.end() + 1 && (is_well_inside || has_executor_between())
    };

    nodes.par_sort_unstable_by_key(|&at| (event(at).tid, event(at).ts, Reverse(event(at).dur), Reverse(at)));
    let mut open: Vec<Node> = Vec::new();
    let place = |at: u32| {
        let is_over =
            |node: &mut Node| event(node.event).tid != event(at).tid || event(node.event).end() + 1 < event(at).ts;
        while open.pop_if(is_over).is_some() {}
        // Only the last few can be neighbours within the same microsecond.
        let parent = open.iter().rev().take(64).find(|node| contains(node.event, at));
        let node = Node {
            event: at,
            parent: parent.map(|node| node.event),
            depth: parent.map_or(0, |node| node.depth + 1),
            inference: 0,
        };
        open.push(node);
        node
    };
    nodes.into_iter().map(place).collect()
}
