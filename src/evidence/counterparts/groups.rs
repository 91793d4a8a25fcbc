//! Pairs the layers of runs that fused a model differently, as the smallest groups that cover the same nodes.

use foldhash::HashMap;

use super::Layer;

/// Sets of layers, each led by its first.
struct Sets(Vec<usize>);

impl Sets {
    fn leader(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// The members of each that has layers of both runs, by its leader.
    fn of_both(&mut self, layers: &[Layer], among: &[usize]) -> HashMap<usize, Vec<usize>> {
        let mut sets = HashMap::<_, Vec<_>>::default();
        among.iter().for_each(|&at| sets.entry(self.leader(at)).or_default().push(at));
        sets.retain(|_, own| own.iter().any(|&at| layers[at].is_candidate != layers[own[0]].is_candidate));
        sets
    }
}

/// Takes the layers that have no key, and the pairs that share a key and not their work.
pub(super) fn join(layers: &[Layer], keys: &mut [Option<String>], is_generated: impl Fn(&Layer) -> bool) {
    let are_linked =
        [false, true].map(|side| layers.iter().any(|it| it.is_candidate == side && it.is_linked)) == [true; 2];
    // Against layers that know one node each, the other nodes of a fused layer would be booked twice.
    let nodes = |at: usize| {
        let layer = &layers[at];
        let own = (layer.is_named && !is_generated(layer)).then(|| layer.node.unwrap_or(layer.name));
        let all = layer.origins.or(own).unwrap_or_default().split('\n');
        all.take(if layer.is_linked && !are_linked { 1 } else { usize::MAX }).filter(|node| !node.is_empty())
    };
    let (mut sets, mut open, mut firsts) = (Sets((0..layers.len()).collect()), Vec::new(), HashMap::default());
    let mut strangers = Vec::new();
    for (at, key) in keys.iter().enumerate() {
        let Some(key) = key else {
            open.push(at);
            continue;
        };
        let first = *firsts.entry(key).or_insert(at);
        let has_others =
            || (layers[first].origins.is_some() || layers[at].origins.is_some()) && !nodes(first).eq(nodes(at));
        if layers[first].multiplies != layers[at].multiplies || has_others() {
            // A name such as `ReorderOutput` can serve one node here and another there.
            let own = foldhash::HashSet::from_iter(nodes(first));
            if are_linked && !own.is_empty() && nodes(at).next().is_some() && !nodes(at).any(|it| own.contains(it)) {
                strangers.extend([first, at]);
            } else {
                sets.join(first, at);
            }
            open.extend([first, at]);
        }
    }
    strangers.into_iter().for_each(|at| keys[at] = None);
    open.sort_unstable();
    let mut holders = HashMap::default();
    for (at, node) in open.iter().flat_map(|&at| nodes(at).map(move |node| (at, node))) {
        sets.join(*holders.entry(node).or_insert(at), at);
    }
    if !are_linked {
        join_neighbours(layers, &open, &mut sets);
    }
    for (leader, own) in sets.of_both(layers, &open) {
        let key = match own.len() {
            2 => keys[leader].clone().unwrap_or_else(|| format!("node {leader}")),
            _ => format!("group {leader}"),
        };
        own.into_iter().for_each(|at| keys[at] = Some(key.clone()));
    }
}

/// Without the model, a layer that only one run has goes with the neighbour that changed its type: if they are
/// in one block, or if it is the product that the other run fused into that neighbour, which follows it.
fn join_neighbours(layers: &[Layer], open: &[usize], sets: &mut Sets) {
    let mut changed = sets.of_both(layers, open);
    let is_alone = |at: usize, sets: &mut Sets| !changed.contains_key(&sets.leader(at));
    let mut alone = foldhash::HashSet::from_iter(open.iter().copied().filter(|&at| is_alone(at, sets)));
    changed.retain(|_, own| own.iter().any(|&at| layers[at].op_family != layers[own[0]].op_family));
    let mut set_of =
        HashMap::from_iter(changed.iter().flat_map(|(leader, own)| own.iter().map(move |at| (*at, *leader))));
    let forwards = open.iter().map(|&at| (at, at.wrapping_sub(1)));
    for (at, neighbour) in forwards.chain(open.iter().rev().map(|&at| (at, at + 1))) {
        let Some(&leader) = set_of.get(&neighbour).filter(|_| alone.contains(&at)) else { continue };
        let (layer, other, own) = (&layers[at], &layers[neighbour], changed.entry(leader).or_default());
        let has_a_product = |side: bool| own.iter().any(|&it| layers[it].is_candidate == side && layers[it].multiplies);
        let belongs = match layer.multiplies {
            true => neighbour > at && !has_a_product(layer.is_candidate) && has_a_product(!layer.is_candidate),
            false => layer.block.is_some() && layer.block == other.block,
        };
        if belongs && (layer.is_candidate, layer.device) == (other.is_candidate, other.device) {
            sets.join(at, leader);
            own.push(at);
            set_of.insert(at, leader);
            alone.remove(&at);
        }
    }
}
