//! Finds the inference that owns each node.
//!
//! With several callers the `model_run` events overlap, and a node belongs to the one on its own
//! thread. In parallel mode nodes run on workers that make no calls, and belong to the one call
//! around them. With both at once it cannot be decided.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::Node;
use super::parse::Event;
use crate::model::Inference;

/// A `model_run` event.
pub(super) struct Call {
    pub(super) event: Event,
    /// Among all events.
    pub(super) position: u64,
}

pub(super) struct Calls {
    /// In order of start. A call's number is its position here.
    calls: Vec<Call>,
    /// Each thread's calls, with their starts.
    by_thread: HashMap<i64, Vec<(i64, usize)>>,
    /// For each call, the latest end of it and those before it.
    reach: Vec<i64>,
}

/// The inferences of a stretch.
pub(super) struct Assigned {
    pub(super) inferences: Vec<Inference>,
    /// For each of its calls. Inferences with no call lie between them.
    pub(super) inference_of_call: Vec<u32>,
    /// How many nodes could belong to several.
    pub(super) undecided: usize,
}

enum Owner {
    Call(usize),
    Undecided,
    Nobody,
}

impl Calls {
    pub(super) fn new(mut calls: Vec<Call>) -> Self {
        calls.sort_by_key(|call| call.event.ts);
        let (mut by_thread, mut reach) = (HashMap::<i64, Vec<_>>::default(), Vec::<i64>::new());
        for (call, Call { event, .. }) in calls.iter().enumerate() {
            by_thread.entry(event.tid).or_default().push((event.ts, call));
            reach.push(event.end().max(reach.last().copied().unwrap_or(i64::MIN)));
        }
        Self { calls, by_thread, reach }
    }

    /// Sets the inference of each node of a stretch, whose calls are `own` and whose first event is at `first`.
    /// Parents must precede their children.
    pub(super) fn assign(&self, own: Range<usize>, events: &[Event], first: u64, nodes: &mut [Node]) -> Assigned {
        let of_call = |call| Inference { start: self.event(call).ts, end: self.event(call).end(), is_complete: true };
        let mut inferences: Vec<Inference> = own.clone().map(of_call).collect();
        // Nodes with no call get an incomplete inference per thread and gap between calls.
        let mut strays = BTreeMap::new();
        let mut inference_of_event = vec![0; events.len()];
        let (mut undecided, mut last) = (0, None);
        for node in nodes.iter_mut() {
            let event = &events[node.event as usize];
            let owner = || match last.filter(|&call| self.surely_owns(call, event)) {
                Some(call) => Owner::Call(call),
                None => self.owner(event, first + u64::from(node.event)),
            };
            node.inference = match node.parent.ok_or_else(owner) {
                Ok(parent) => inference_of_event[parent as usize],
                Err(Owner::Call(call)) => (*last.insert(call) - own.start) as u32,
                Err(owner) => {
                    let is_undecided = matches!(owner, Owner::Undecided);
                    undecided += usize::from(is_undecided);
                    let gap = (!is_undecided).then(|| self.started_by(event.ts));
                    let at = *strays
                        .entry((gap, self.by_thread.contains_key(&event.tid).then_some(event.tid)))
                        .or_insert_with(|| {
                            inferences.push(Inference { start: event.ts, end: event.end(), is_complete: false });
                            inferences.len() - 1
                        });
                    inferences[at].start = inferences[at].start.min(event.ts);
                    inferences[at].end = inferences[at].end.max(event.end());
                    at as u32
                }
            };
            inference_of_event[node.event as usize] = node.inference;
        }
        if undecided > 0 {
            inferences.iter_mut().zip(own.clone()).for_each(|(it, call)| it.is_complete = !self.overlaps_another(call));
        }

        let mut order: Vec<usize> = (0..inferences.len()).collect();
        order.sort_by_key(|&at| inferences[at].start);
        let mut numbers = vec![0; order.len()];
        (0..).zip(&order).for_each(|(number, &at)| numbers[at] = number);
        nodes.iter_mut().for_each(|node| node.inference = numbers[node.inference as usize]);
        numbers.truncate(own.len());
        Assigned {
            inferences: order.into_iter().map(|at| inferences[at]).collect(),
            inference_of_call: numbers,
            undecided,
        }
    }

    /// The call around any event.
    pub(super) fn around(&self, event: &Event, position: u64) -> Option<usize> {
        if let Owner::Call(call) = self.owner(event, position) { Some(call) } else { None }
    }

    /// Spares the search for an event that lies in a call of its own thread, and near no other.
    fn surely_owns(&self, call: usize, event: &Event) -> bool {
        let own = self.event(call);
        (own.tid == event.tid && own.ts <= event.ts && event.end() <= own.end())
            && (call == 0 || self.reach[call - 1] + 1 < event.ts)
            && self.calls.get(call + 1).is_none_or(|next| event.ts < next.event.ts)
    }

    fn owner(&self, event: &Event, position: u64) -> Owner {
        // A call's rounded end can fall a microsecond short of its last node's.
        let holds = |call: &usize| event.end() <= self.event(*call).end() + 1;
        if let Some(own) = self.by_thread.get(&event.tid) {
            let started = &own[..own.partition_point(|&(ts, _)| ts <= event.ts)];
            // Two calls can touch. A call is written after its nodes, which tells the two apart.
            let mut touching = started[started.len().saturating_sub(2)..].iter().map(|&(_, call)| call).filter(holds);
            let owner =
                touching.clone().find(|&call| self.calls[call].position >= position).or_else(|| touching.next_back());
            return owner.map_or(Owner::Nobody, Owner::Call);
        }
        let candidates = (0..self.started_by(event.ts)).rev().take_while(|&call| self.reach[call] + 1 >= event.end());
        let mut around = candidates.filter(holds);
        match (around.next(), around.find(|&call| self.event(call).end() > event.ts)) {
            (Some(call), None) => Owner::Call(call),
            (Some(_), Some(_)) => Owner::Undecided,
            (None, _) => Owner::Nobody,
        }
    }

    fn event(&self, call: usize) -> &Event {
        &self.calls[call].event
    }

    /// How many calls have started by this time.
    fn started_by(&self, ts: i64) -> usize {
        self.calls.partition_point(|call| call.event.ts <= ts)
    }

    fn overlaps_another(&self, call: usize) -> bool {
        let event = self.event(call);
        (call > 0 && self.reach[call - 1] > event.ts)
            || (call + 1 < self.calls.len() && self.event(call + 1).ts < event.end())
    }
}
