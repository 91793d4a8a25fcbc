//! One session's events, read into the spool and cut into stretches.
//!
//! A stretch ends with an inference, at a moment when nothing runs. So no node of it has its parent or its
//! inference in another, and each can be worked on by itself, on any core.

use std::io;

use super::calls::{Call, Calls};
use super::parse::{self, Batch, Descriptions, Event, Reading, Subject};
use super::spool::Spool;
use crate::note::Note;
use crate::parse::Damage;
use crate::readers::{Input, Source};
use crate::wording::count;

pub(super) const SUFFIX: &str = "_kernel_time";
/// A stretch has at least so many events, or so much in their arguments. It becomes a row group.
const STRETCH_EVENTS: u64 = 24 << 10;
const STRETCH_ARGS_BYTES: u64 = 4 << 20;

pub(super) struct Recording {
    pub(super) descriptions: Descriptions,
    /// By subject.
    pub(super) roles: Vec<Role>,
    pub(super) calls: Calls,
    /// Each stretch lies between two.
    pub(super) bounds: Vec<Bound>,
    /// The number that each subject in the spool has now.
    renumbered: Vec<u32>,
}

/// What an event is, as far as the analysis cares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// One inference.
    Call,
    /// One pass over a graph or a subgraph.
    Executor,
    /// One execution of a node.
    Node,
    /// Work on a GPU, by CUDA or ROCm.
    Kernel,
    /// The same by WebGPU.
    Dispatch,
    Other,
}

/// What lies before a place in the spool.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bound {
    pub(super) events: u64,
    pub(super) args_bytes: u64,
    /// The length of the last arguments, which the next event may have too.
    pub(super) last_args: u32,
    pub(super) calls: usize,
    /// The latest end of the events that have a role.
    reach: i64,
}

struct Recorder {
    roles: Vec<Role>,
    calls: Vec<Call>,
    bounds: Vec<Bound>,
    here: Bound,
    /// Where the next file starts.
    end_us: i64,
}

impl Recording {
    /// Every file counts from its own zero, so several are laid end to end. `None` if they hold too much.
    /// `logged` is one of the profiles in a log.
    pub(super) fn read(
        input: &mut Input,
        files: &[&Source],
        logged: Option<&[u8]>,
        spool: &mut Spool,
    ) -> io::Result<Option<Self>> {
        let here = Bound { events: spool.end.0, args_bytes: spool.end.1, last_args: 0, calls: 0, reach: i64::MIN };
        let mut recorder = Recorder { roles: Vec::new(), calls: Vec::new(), bounds: vec![here], here, end_us: 0 };
        let mut reading = Reading::default();
        for source in files {
            let shift_us = recorder.end_us;
            let mut read = |file: &mut dyn io::Read| {
                Ok(reading.read(file, |batch, known| {
                    recorder.take(batch, known, shift_us);
                    spool.append(batch)
                }))
            };
            let notes = match logged {
                Some(mut text) => read(&mut text),
                None => source.file.stream(read),
            };
            if reading.events > parse::MOST_EVENTS {
                input.damaged(source, &Damage::over_limit(parse::MOST_EVENTS, "events"));
                return Ok(None);
            }
            match notes {
                Ok(notes) => input.note_all(source, notes?),
                Err(cause) => input.damaged(source, &cause.into()),
            }
        }
        let (renumbered, doubt) = reading.settle_names();
        let joined = (files.len() > 1).then(|| {
            let message = format!(
                "{} of one process form one timeline, laid end to end",
                count(files.len(), "per-inference file")
            );
            Note::info("files_joined", message, "durations are exact; the gaps between inferences are not known")
        });
        input.note_all(files[0], doubt.into_iter().chain(joined));

        let Recorder { calls, mut bounds, here, .. } = recorder;
        bounds.extend(bounds.last().is_some_and(|last| last.events < here.events).then_some(here));
        let roles = reading.descriptions.subjects.iter().map(role).collect();
        Ok(Some(Self { descriptions: reading.descriptions, roles, calls: Calls::new(calls), bounds, renumbered }))
    }

    pub(super) fn events(&self) -> usize {
        (self.bounds[self.bounds.len() - 1].events - self.bounds[0].events) as usize
    }

    pub(super) fn stretches(&self) -> Vec<[Bound; 2]> {
        self.bounds.array_windows().copied().collect()
    }

    pub(super) fn events_in(&self, [start, end]: [Bound; 2], spool: &Spool) -> io::Result<Vec<Event>> {
        let mut events = spool.events(start.events..end.events)?;
        events.iter_mut().for_each(|event| event.subject = self.renumbered[event.subject as usize]);
        Ok(events)
    }
}

impl Recorder {
    fn take(&mut self, batch: &mut Batch, known: &Descriptions, shift_us: i64) {
        self.roles.extend(known.subjects[self.roles.len()..].iter().map(role));
        for event in &mut batch.events {
            event.ts += shift_us;
            // Two microseconds clear the slack that rounding needs.
            self.end_us = self.end_us.max(event.end() + 2);
            if !matches!(event.args, 0 | Event::SAME_ARGS) {
                (self.here.args_bytes, self.here.last_args) =
                    (self.here.args_bytes + u64::from(event.args), event.args);
            }
            self.here.events += 1;
            match self.roles[event.subject as usize] {
                Role::Kernel | Role::Dispatch | Role::Other => {}
                role => self.place(event, role),
            }
        }
    }

    #[inline]
    fn place(&mut self, event: &Event, role: Role) {
        // It began before these, so something did run there.
        while self.bounds.pop_if(|bound| event.ts - 2 < bound.reach).is_some() {}
        self.here.reach = self.here.reach.max(event.end());
        if role == Role::Call {
            self.calls.push(Call { event: *event, position: self.here.events - 1 });
            self.here.calls += 1;
            let last = self.bounds[self.bounds.len() - 1];
            let is_long = self.here.events - last.events >= STRETCH_EVENTS
                || self.here.args_bytes - last.args_bytes >= STRETCH_ARGS_BYTES;
            self.bounds.extend(is_long.then_some(self.here));
        }
    }
}

fn role(subject: &Subject) -> Role {
    match (subject.cat.as_str(), subject.name.as_str()) {
        ("Session", "model_run") => Role::Call,
        ("Session", name) if name.ends_with("Executor::Execute") => Role::Executor,
        ("Node", name) if name.ends_with(SUFFIX) => Role::Node,
        ("Kernel", _) => Role::Kernel,
        _ if subject.dispatch().is_some() => Role::Dispatch,
        _ => Role::Other,
    }
}
