//! Which calls do the same work. No file names a partition, so its list of layers stands for it.

use indexmap::{IndexMap, IndexSet};

use super::parse::Call;

/// A timeline's calls, and the partitions that each of them adds up.
pub(super) struct Series {
    pub(super) calls: Vec<Call>,
    pub(super) partitions: usize,
}

/// The newest session comes first, since the provider appends to whatever an earlier process left.
pub(super) fn series(calls: Vec<Call>) -> Vec<Series> {
    let mut sessions = IndexMap::<_, Vec<_>>::new();
    calls.into_iter().for_each(|call| sessions.entry(call.session).or_default().push(call));
    sessions.into_values().rev().flat_map(of_session).collect()
}

/// Graphs that always run in turn are the partitions of one model. Any others are models of their own.
fn of_session(calls: Vec<Call>) -> Vec<Series> {
    let mut graphs = IndexSet::new();
    let key = |call: &Call| (call.graph.clone(), Vec::from_iter(call.layers.iter().map(|step| step.name.clone())));
    let order = Vec::from_iter(calls.iter().map(|call| graphs.insert_full(key(call)).0));
    let partitions = graphs.len();
    if order.iter().enumerate().all(|(at, graph)| at % partitions == *graph) {
        let (rounds, mut calls) = (calls.len() / partitions, calls.into_iter());
        let calls = (0..rounds).filter_map(|_| calls.by_ref().take(partitions).reduce(add)).collect();
        return vec![Series { calls, partitions }];
    }
    let mut all = Vec::from_iter((0..partitions).map(|_| Series { calls: Vec::new(), partitions: 1 }));
    calls.into_iter().zip(order).for_each(|(call, graph)| all[graph].calls.push(call));
    all
}

fn add(mut sum: Call, call: Call) -> Call {
    for event in call.events {
        match sum.events.iter_mut().take(64).find(|own| own.name == event.name) {
            Some(own) if own.unit == "count" => own.value = own.value.max(event.value),
            Some(own) => own.value = (own.value + event.value).min(1 << 50),
            None => sum.events.push(event),
        }
    }
    sum.layers.extend(call.layers);
    sum
}
