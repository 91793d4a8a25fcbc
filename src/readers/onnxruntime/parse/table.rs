//! The events of a profile, and the descriptions that they share.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use indexmap::{Equivalent, IndexSet};

use crate::model::tensor::Tensor;

/// About 4 years. Larger times are damage, and this leaves room to add them up in nanoseconds.
pub(super) const TIME_LIMIT_US: u64 = 1 << 47;
/// The arguments that are whole numbers, in the order of `Detail::numbers`.
pub(super) const NUMBER_KEYS: [&str; 11] = [
    "exec_plan_index",
    "activation_size",
    "parameter_size",
    "output_size",
    "mem_bytes_in_use",
    "mem_bytes_requested_in_use",
    "mem_arena_held",
    "mem_in_use_peak",
    "mem_in_use_delta",
    "mem_requested_in_use_delta",
    "mem_arena_held_delta",
];

#[derive(Default)]
pub(crate) struct Descriptions {
    pub(crate) subjects: IndexSet<Subject, foldhash::fast::RandomState>,
    pub(crate) details: IndexSet<Detail, foldhash::fast::RandomState>,
}

/// Some events in file order, which for host events is the order in which they ended.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) events: Vec<Event>,
    /// Their other arguments as JSON, end to end.
    pub(crate) args: Vec<u8>,
    /// Where the last of those start.
    last_args: usize,
}

/// The numbers that one table's descriptions have in another.
#[derive(Default)]
pub(super) struct Numbering {
    subjects: Vec<u32>,
    details: Vec<u32>,
}

/// Times are whole microseconds.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Event {
    pub(crate) ts: i64,
    pub(crate) dur: i64,
    pub(crate) tid: i64,
    pub(crate) subject: u32,
    pub(crate) detail: u32,
    /// The length of its other arguments, or `SAME_ARGS`.
    pub(crate) args: u32,
}

/// What an event times. `S` is `&str` while a record is being read.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Subject<S = String> {
    pub(crate) cat: S,
    pub(crate) name: S,
    /// The name before JSON decoding, if that differs and the writer may not have escaped it.
    pub(super) written_name: Option<S>,
    pub(crate) pid: i64,
    pub(crate) op_name: Option<S>,
    pub(crate) provider: Option<S>,
    pub(crate) node_index: Option<i64>,
}

/// The arguments that usually, but not always, repeat from one inference to the next.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Detail<S = String> {
    pub(crate) input_type_shape: Option<S>,
    pub(crate) output_type_shape: Option<S>,
    pub(crate) numbers: [Option<i64>; NUMBER_KEYS.len()],
}

impl Subject {
    /// The node and the operator in the name of a WebGPU dispatch, which is `node&op&program`.
    pub(crate) fn dispatch(&self) -> Option<(&str, &str)> {
        self.name.rsplit_once('&').filter(|_| self.cat == "Api")?.0.rsplit_once('&')
    }
}

impl Event {
    /// Those of the last event that had any.
    pub(crate) const SAME_ARGS: u32 = u32::MAX;

    pub(crate) fn end(&self) -> i64 {
        self.ts + self.dur
    }
}

impl Batch {
    #[inline(always)]
    pub(super) fn push(&mut self, mut event: Event, args: &[u8]) {
        if !args.is_empty() && *args == self.args[self.last_args..] {
            event.args = Event::SAME_ARGS;
        } else if !args.is_empty() {
            (event.args, self.last_args) = (args.len() as u32, self.args.len());
            self.args.extend_from_slice(args);
        }
        self.events.push(event);
    }

    pub(super) fn clear(&mut self) {
        self.events.clear();
        self.args.clear();
        self.last_args = 0;
    }
}

impl Descriptions {
    pub(crate) fn subject(&self, event: &Event) -> &Subject {
        &self.subjects[event.subject as usize]
    }

    pub(crate) fn detail(&self, event: &Event) -> &Detail {
        &self.details[event.detail as usize]
    }

    pub(super) fn intern_subject(&mut self, subject: &Subject<&str>) -> u32 {
        let known = self.subjects.get_index_of(&Borrowed(subject));
        known.unwrap_or_else(|| self.subjects.insert_full(subject.map(|text| (*text).to_owned())).0) as u32
    }

    pub(super) fn known_detail(&self, detail: &Detail<&str>) -> Option<u32> {
        self.details.get_index_of(&Borrowed(detail)).map(|at| at as u32)
    }

    pub(super) fn intern_detail(&mut self, detail: &Detail<&str>) -> u32 {
        let known = self.known_detail(detail);
        known.unwrap_or_else(|| self.details.insert_full(detail.map(|text| (*text).to_owned())).0 as u32)
    }

    /// Gives the events the numbers that their descriptions have here. `known_as` keeps those for the next time.
    pub(super) fn adopt(&mut self, events: &mut [Event], theirs: &Self, known_as: &mut Numbering) {
        let Numbering { subjects, details } = known_as;
        let fresh = theirs.subjects[subjects.len()..].iter();
        subjects.extend(fresh.map(|subject| self.intern_subject(&subject.map(String::as_str))));
        let fresh = theirs.details[details.len()..].iter().map(|detail| detail.map(|shapes| without_layout(shapes)));
        details.extend(fresh.map(|detail| self.details.insert_full(detail).0 as u32));
        for event in events {
            (event.subject, event.detail) = (subjects[event.subject as usize], details[event.detail as usize]);
        }
    }

    /// Returns each subject's new number.
    pub(super) fn take_names_as_written(&mut self) -> Vec<u32> {
        let as_written = |mut subject: Subject| {
            subject.name = subject.written_name.take().unwrap_or(subject.name);
            subject
        };
        let old = std::mem::take(&mut self.subjects);
        old.into_iter().map(|subject| self.subjects.insert_full(as_written(subject)).0 as u32).collect()
    }
}

/// Type names hold no spaces, so all white space in a list of shapes is layout.
fn without_layout(shapes: &str) -> String {
    shapes.split_ascii_whitespace().collect()
}

impl<S> Subject<S> {
    fn map<'a, T>(&'a self, convert: impl Fn(&'a S) -> T) -> Subject<T> {
        Subject {
            cat: convert(&self.cat),
            name: convert(&self.name),
            written_name: self.written_name.as_ref().map(&convert),
            pid: self.pid,
            op_name: self.op_name.as_ref().map(&convert),
            provider: self.provider.as_ref().map(&convert),
            node_index: self.node_index,
        }
    }
}

impl<S> Detail<S> {
    fn map<'a, T>(&'a self, convert: impl Fn(&'a S) -> T) -> Detail<T> {
        Detail {
            input_type_shape: self.input_type_shape.as_ref().map(&convert),
            output_type_shape: self.output_type_shape.as_ref().map(&convert),
            numbers: self.numbers,
        }
    }
}

/// The numbers are mixed into one first, which takes half the time of hashing each.
impl<S: Hash> Hash for Detail<S> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mix =
            |mixed: i64, number: &Option<i64>| mixed.wrapping_mul(0x0100_0000_01b3).wrapping_add(number.unwrap_or(-1));
        (&self.input_type_shape, &self.output_type_shape, self.numbers.iter().fold(0, mix)).hash(state);
    }
}

impl Detail {
    /// The inputs and the outputs, where the release gives them.
    pub(crate) fn tensors(&self) -> Option<(Vec<Tensor>, Vec<Tensor>)> {
        let parse = |shapes: &Option<String>| -> Option<Vec<Tensor>> {
            let shapes: Vec<BTreeMap<String, Vec<i64>>> = serde_json::from_str(shapes.as_ref()?).ok()?;
            Some(
                shapes
                    .into_iter()
                    .flatten()
                    .map(|(element, shape)| Tensor { element: Some(element), shape: Some(shape) })
                    .collect(),
            )
        };
        parse(&self.input_type_shape).zip(parse(&self.output_type_shape))
    }

    /// Bytes of variable inputs, constant inputs and outputs.
    pub(crate) fn sizes(&self) -> [Option<i64>; 3] {
        [self.numbers[1], self.numbers[2], self.numbers[3]]
    }
}

/// Looks up an owned description by a borrowed one, which hashes alike.
struct Borrowed<'a, T>(&'a T);

impl<T: Hash> Hash for Borrowed<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Equivalent<Subject> for Borrowed<'_, Subject<&str>> {
    fn equivalent(&self, owned: &Subject) -> bool {
        *self.0 == owned.map(String::as_str)
    }
}

impl Equivalent<Detail> for Borrowed<'_, Detail<&str>> {
    fn equivalent(&self, owned: &Detail) -> bool {
        *self.0 == owned.map(String::as_str)
    }
}
