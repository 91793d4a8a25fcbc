//! Divides a graph into regions: the parts that one device runs without handing over to another.
//!
//! Joining all neighbours on one device would not do. If an NPU node feeds another both directly and
//! through a CPU node, the two would share a region that waits for itself. So each node gets a
//! stage, which is the most hand-overs on any path to it, and only nodes of one stage are joined.

use std::collections::HashMap;
use std::hash::Hash;

/// Each node's region, numbered from 0 in order of first node. `places` says where each node runs.
/// A place that `is_one_call` runs a whole stage at once, connected or not.
pub(super) fn by_edges<P: Eq + Hash>(
    places: &[P],
    is_one_call: impl Fn(usize) -> bool,
    edges: &[(usize, usize)],
) -> Vec<i32> {
    let stages = stages(places, edges);
    let mut leaders: Vec<usize> = (0..places.len()).collect();
    let lead = |leaders: &mut [usize], mut node: usize| {
        while leaders[node] != node {
            leaders[node] = leaders[leaders[node]];
            node = leaders[node];
        }
        node
    };
    for &(from, to) in edges.iter().filter(|&&(from, to)| places[from] == places[to] && stages[from] == stages[to]) {
        let (from, to) = (lead(&mut leaders, from), lead(&mut leaders, to));
        leaders[from] = to;
    }
    numbered((0..places.len()).map(|at| (&places[at], stages[at], (!is_one_call(at)).then(|| lead(&mut leaders, at)))))
}

/// The same for nodes that are known only by the order in which they ran.
pub(super) fn by_order<P: Eq>(places: &[P]) -> Vec<i32> {
    (0..).zip(places.chunk_by(|a, b| a == b)).flat_map(|(region, run)| run.iter().map(move |_| region)).collect()
}

/// Equal keys get equal numbers.
pub(super) fn numbered<K: Eq + Hash>(keys: impl Iterator<Item = K>) -> Vec<i32> {
    let mut numbers = HashMap::new();
    let number = |key| {
        let next = numbers.len() as i32;
        *numbers.entry(key).or_insert(next)
    };
    keys.map(number).collect()
}

fn stages<P: Eq>(places: &[P], edges: &[(usize, usize)]) -> Vec<usize> {
    let (mut next, mut waits_for) = (vec![Vec::new(); places.len()], vec![0; places.len()]);
    for &(from, to) in edges {
        next[from].push(to);
        waits_for[to] += 1;
    }
    // The nodes of a cycle, which no sound graph has, never join this order.
    let mut order: Vec<usize> = (0..places.len()).filter(|&at| waits_for[at] == 0).collect();
    let (mut stages, mut done) = (vec![0; places.len()], 0);
    while let Some(&from) = order.get(done) {
        for &to in &next[from] {
            stages[to] = stages[to].max(stages[from] + usize::from(places[from] != places[to]));
            waits_for[to] -= 1;
            order.extend((waits_for[to] == 0).then_some(to));
        }
        done += 1;
    }
    // What prepares a constant belongs with the node that uses it, and not at the start.
    for &from in order.iter().rev().filter(|&&from| next[from].iter().all(|&to| places[to] == places[from])) {
        stages[from] = next[from].iter().map(|&to| stages[to]).min().unwrap_or(stages[from]);
    }
    stages
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_detour_over_the_cpu_splits_a_region_and_a_constant_follows_its_user() {
        // 0 feeds 1 and 2, which is on the CPU. 3 takes both, and the constant 4. 5 and 6 are two heads.
        let places = ["NPU", "NPU", "CPU", "NPU", "NPU", "CPU", "CPU"];
        let edges = [(0, 1), (0, 2), (1, 3), (2, 3), (4, 3), (3, 5), (3, 6)];
        assert_eq!(super::by_edges(&places, |at| places[at] == "NPU", &edges), [0, 1, 2, 1, 1, 3, 4]);
        assert_eq!(super::by_edges(&places[..2], |_| false, &[(0, 1), (1, 0)]), [0, 0]);
        assert_eq!(super::by_order(&places), [0, 0, 1, 2, 2, 3, 3]);
    }
}
