//! What may be compared with what: a session with the one that has its layers, and inferences with
//! those that have their inputs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A timeline, and what its outermost layers are.
#[derive(Debug, Clone)]
pub(crate) struct Session {
    pub(crate) name: String,
    /// How often each name and each operator type occurs.
    features: BTreeMap<String, usize>,
}

impl Session {
    pub(crate) fn new(name: &str) -> Self {
        Self { name: name.to_owned(), features: BTreeMap::new() }
    }

    /// Names tell two models of like operators apart, and operators survive a renaming.
    pub(crate) fn add_layer(&mut self, name: &str, op_type: Option<&str>) {
        for feature in [Some(format!("name {name}")), op_type.map(|op| format!("op {op}"))].into_iter().flatten() {
            *self.features.entry(feature).or_default() += 1;
        }
    }

    /// The share of their features that both have.
    fn likeness(&self, other: &Self) -> f64 {
        let in_both = |(feature, count): (&String, &usize)| Some(*count.min(other.features.get(feature)?));
        let shared: usize = self.features.iter().filter_map(in_both).sum();
        let all = self.features.values().chain(other.features.values()).sum::<usize>() - shared;
        shared as f64 / all.max(1) as f64
    }
}

/// The sessions of one kind of clock in the runs seen so far.
#[derive(Default)]
pub(crate) struct Sessions(Vec<Session>);

impl Sessions {
    /// Takes the next run's sessions, and returns each one's name among the earlier ones. Sessions are
    /// numbered in order of start, which can differ from one process to the next, so only those that
    /// are equally alike pair by number.
    pub(crate) fn pair(&mut self, run: Vec<Session>) -> Vec<String> {
        let (mut partners, mut is_taken) = (vec![None; run.len()], vec![false; self.0.len()]);
        let mut twins = HashMap::<_, Vec<usize>>::new();
        self.0.iter().enumerate().for_each(|(known, session)| twins.entry(&session.features).or_default().push(known));
        // Most have a twin, which comes before any other and is quick to find.
        for wants_twins in [true, false] {
            let (mut candidates, free) =
                (Vec::new(), Vec::from_iter((0..self.0.len()).filter(|&known| !is_taken[known])));
            for (own, session) in run.iter().enumerate().filter(|(own, _)| partners[*own].is_none()) {
                for &known in if wants_twins { twins.get(&session.features) } else { Some(&free) }.into_iter().flatten()
                {
                    let other = &self.0[known];
                    let is_misnumbered = run.len() < self.0.len() && session.name != other.name;
                    let order = (is_misnumbered, other.name.len(), &other.name, session.name.len(), &session.name);
                    candidates.push((if wants_twins { 1.0 } else { session.likeness(other) }, order, own, known));
                }
            }
            candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            for (_, _, own, known) in candidates {
                if partners[own].is_none() && !is_taken[known] {
                    (partners[own], is_taken[known]) = (Some(known), true);
                }
            }
        }
        run.into_iter().zip(partners).map(|(session, partner)| self.keep(session, partner)).collect()
    }

    fn keep(&mut self, mut session: Session, partner: Option<usize>) -> String {
        if let Some(known) = partner {
            self.0[known].features = session.features;
            return self.0[known].name.clone();
        }
        let family = session.name.split(':').next().unwrap_or_default().to_owned();
        let mut number = 0;
        while self.0.iter().any(|known| known.name == session.name) {
            number += 1;
            session.name = format!("{family}:{number}");
        }
        self.0.push(session.clone());
        session.name
    }
}

/// The kinds of input of one timeline in the runs seen so far, each as `inferences.shapes` has it.
#[derive(Default)]
pub(crate) struct Inputs {
    /// One for which no run has given shapes yet is empty.
    known: Vec<String>,
    by_sizes: HashMap<String, usize>,
    /// The place of the last run's kind, if it had only one.
    last_lone: Option<usize>,
}

impl Inputs {
    /// Takes the next run's distinct shapes, and returns a number for each that like shapes share.
    pub(crate) fn pair(&mut self, run: &[Option<&str>]) -> Vec<usize> {
        let last_lone = self.last_lone.filter(|_| run.len() == 1);
        let kinds = Vec::from_iter(run.iter().map(|shapes| self.kind_of(*shapes, last_lone)));
        self.last_lone = (kinds.len() == 1).then(|| kinds[0]);
        kinds
    }

    /// A run that gives no shapes cannot be told from one with a single kind.
    fn kind_of(&mut self, shapes: Option<&str>, last_lone: Option<usize>) -> usize {
        let Some(shapes) = shapes else {
            return last_lone.or(self.known.iter().position(String::is_empty)).unwrap_or_else(|| self.add(""));
        };
        if let Some(&kind) = self.by_sizes.get(&key_of(shapes)) {
            return kind;
        }
        let Some(kind) = last_lone.filter(|&kind| may_be_the_same(&self.known[kind], shapes)) else {
            return self.add(shapes);
        };
        self.by_sizes.remove(&key_of(&std::mem::replace(&mut self.known[kind], shapes.to_owned())));
        self.by_sizes.insert(key_of(shapes), kind);
        kind
    }

    fn add(&mut self, shapes: &str) -> usize {
        self.by_sizes.entry(key_of(shapes)).or_insert(self.known.len());
        self.known.push(shapes.to_owned());
        self.known.len() - 1
    }
}

/// The sizes of each tensor. A change of precision changes the types, and not the work to be done.
fn sizes(shapes: &str) -> BTreeSet<&str> {
    shapes.split('[').skip(1).filter_map(|tensor| tensor.split(']').next()).collect()
}

fn key_of(shapes: &str) -> String {
    format!("{:?}", sizes(shapes))
}

/// Whether two builds of one model could show the same inputs so. Inputs are inferred from the
/// nodes, so another layout reorders their axes, and another fusing shows more or fewer of them.
pub(crate) fn may_be_the_same(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|shapes| {
        let unordered = |sizes| {
            let mut axes = Vec::from_iter(str::split(sizes, ',').filter(|size| *size != "1"));
            axes.sort_unstable();
            axes
        };
        BTreeSet::from_iter(sizes(shapes).into_iter().map(unordered))
    });
    a.is_subset(&b) || b.is_subset(&a)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(models: &[&str]) -> Vec<Session> {
        let session = |(at, layers): (usize, &&str)| {
            let mut session = Session::new(&if at == 0 { "host".to_owned() } else { format!("host:{at}") });
            layers.split(' ').for_each(|layer| session.add_layer(layer, Some("Conv")));
            session
        };
        models.iter().enumerate().map(session).collect()
    }

    #[test]
    fn sessions_pair_by_their_layers_and_twins_in_order() {
        let mut sessions = Sessions::default();
        assert_eq!(sessions.pair(run(&["a b", "a b", "x y z"])), ["host", "host:1", "host:2"]);
        assert_eq!(sessions.pair(run(&["x y", "a b", "a b"])), ["host:2", "host", "host:1"]);
        assert_eq!(sessions.pair(run(&["x y"])), ["host:2"]);
        assert_eq!(sessions.pair(run(&["new", "a b", "a b", "x y"])), ["host:3", "host", "host:1", "host:2"]);
    }

    #[test]
    fn inputs_pair_by_their_sizes() {
        let mut inputs = Inputs::default();
        for shapes in [None, Some("float[1,3,8,8]"), Some("int8[1,8,8,3]"), None, Some("float[1,8,8,3], int64[4]")] {
            assert_eq!(inputs.pair(&[shapes]), [0], "{shapes:?}");
        }
        assert_eq!(inputs.pair(&[Some("float[2,3,8,8]")]), [1]);
        assert_eq!(inputs.pair(&[Some("float[4,3,8,8]"), None, Some("float16[2,3,8,8]")]), [2, 3, 1]);
    }
}
