//! Finds the inference that owns each node.
//!
//! With several callers the `model_run` events overlap, and a node belongs to the one on its own
//! thread. In parallel mode nodes run on workers that make no calls, and belong to the one call
//! around them. With both at once it cannot be decided.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Node;
use super::parse::Event;
use crate::model::Inference;
use crate::note::Note;
use crate::wording::count;

pub(super) struct Calls<'a> {
    events: &'a [Event],
    /// The `model_run` events in order of start. A call's number is its position here.
    calls: Vec<u32>,
    /// Each thread's calls, with their starts.
    by_thread: HashMap<i64, Vec<(i64, usize)>>,
    /// For each call, the latest end of it and those before it.
    reach: Vec<i64>,
    /// For each call, its inference. Inferences with no call lie between them.
    inference_of_call: Vec<u32>,
}

enum Owner {
    Call(usize),
    Undecided,
    Nobody,
}

impl<'a> Calls<'a> {
    pub(super) fn new(events: &'a [Event], mut calls: Vec<u32>) -> Self {
        calls.sort_by_key(|&at| events[at as usize].ts);
        let (mut by_thread, mut reach) = (HashMap::<i64, Vec<_>>::default(), Vec::<i64>::new());
        for (call, event) in calls.iter().map(|&at| &events[at as usize]).enumerate() {
            by_thread.entry(event.tid).or_default().push((event.ts, call));
            reach.push(event.end().max(reach.last().copied().unwrap_or(i64::MIN)));
        }
        Self { events, calls, by_thread, reach, inference_of_call: Vec::new() }
    }

    /// Sets each node's inference, and returns the inferences. Parents must precede their children.
    pub(super) fn assign(&mut self, nodes: &mut [Node], notes: &mut Vec<Note>) -> Vec<Inference> {
        let of_call = |call| Inference { start: self.event(call).ts, end: self.event(call).end(), is_complete: true };
        let mut inferences: Vec<Inference> = (0..self.calls.len()).map(of_call).collect();
        // Nodes with no call get an incomplete inference per thread and gap between calls.
        let mut strays = BTreeMap::new();
        let mut inference_of_event = vec![0; self.events.len()];
        let mut undecided = 0;
        for node in nodes.iter_mut() {
            let event = &self.events[node.event as usize];
            node.inference = match node.parent.ok_or_else(|| self.owner(node.event)) {
                Ok(parent) => inference_of_event[parent as usize],
                Err(Owner::Call(call)) => call as u32,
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
            (0..self.calls.len()).for_each(|call| inferences[call].is_complete = !self.overlaps_another(call));
            notes.push(Note::warning(
                "inferences_undecided",
                format!("{} ran on worker threads during several inferences at once, so those inferences count as incomplete", count(undecided, "node")),
                "profile with one caller, or in sequential execution mode",
            ));
        }

        let mut order: Vec<usize> = (0..inferences.len()).collect();
        order.sort_by_key(|&at| inferences[at].start);
        let mut numbers = vec![0; order.len()];
        (0..).zip(&order).for_each(|(number, &at)| numbers[at] = number);
        nodes.iter_mut().for_each(|node| node.inference = numbers[node.inference as usize]);
        self.inference_of_call = numbers;
        order.into_iter().map(|at| inferences[at]).collect()
    }

    /// The inference of the call around any event. Call `assign` first.
    pub(super) fn inference_around(&self, event: u32) -> Option<u32> {
        if let Owner::Call(call) = self.owner(event) { Some(self.inference_of_call[call]) } else { None }
    }

    fn owner(&self, at: u32) -> Owner {
        let event = &self.events[at as usize];
        // A call's rounded end can fall a microsecond short of its last node's.
        let holds = |call: &usize| event.end() <= self.event(*call).end() + 1;
        if let Some(own) = self.by_thread.get(&event.tid) {
            let started = &own[..own.partition_point(|&(ts, _)| ts <= event.ts)];
            // Two calls can touch. A call is written after its nodes, which tells the two apart.
            let mut touching = started[started.len().saturating_sub(2)..].iter().map(|&(_, call)| call).filter(holds);
            let owner = touching.clone().find(|&call| self.calls[call] >= at).or_else(|| touching.next_back());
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
        &self.events[self.calls[call] as usize]
    }

    /// How many calls have started by this time.
    fn started_by(&self, ts: i64) -> usize {
        self.calls.partition_point(|&at| self.events[at as usize].ts <= ts)
    }

    fn overlaps_another(&self, call: usize) -> bool {
        let event = self.event(call);
        (call > 0 && self.reach[call - 1] > event.ts)
            || (call + 1 < self.calls.len() && self.event(call + 1).ts < event.end())
    }
}
