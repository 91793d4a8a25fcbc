//! What the readers of one run share: its files, its notes and properties, and the writer.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use rayon::prelude::*;

use super::claim::Former;
use super::counter_totals::Totals;
use super::fingerprint::Fingerprints;
use super::graph::Graph;
use super::sources::{Defect, Origin, Source};
use super::timeline::{self, Clock};
use super::timers::Timed;
use super::{Job, Options};
use crate::capture::Kind;
use crate::error::{Error, Result};
use crate::formats::{Damage, Format, Properties, Role, declined};
use crate::note::{Note, Severity};
use crate::schema::{MemberRow, NoteRow, SourceFileRow};
use crate::store::{Property, Run, RunWriter};
use crate::wording::{count, some_of};

const HOW_TO_CAPTURE: &str = "set ai_analyzer_profiling (or ONNX Runtime's enable_profiling), run the model, and collect from the working directory, not the cache";

pub(super) struct RunBuilder<'a> {
    job: &'a Job,
    pub(super) options: &'a Options,
    pub(super) out: &'a mut RunWriter,
    pub(super) notes: Vec<Note>,
    properties: Vec<Property>,
    pub(super) model: Option<String>,
    pub(super) device: Option<String>,
    pub(super) captured_at: Option<DateTime<Utc>>,
    /// The clock of the first NPU timeline.
    pub(super) clock: Option<Clock>,
    pub(super) has_measurements: bool,
    /// The names of those that have been written.
    pub(super) timelines: HashSet<String>,
    /// The paths of the files that a reader left out.
    passed_over: HashSet<&'a str>,
    /// Rows of `layer_executions` so far.
    pub(super) executions: i64,
    /// The timelines of the timer files, for counters to be clipped to.
    pub(super) timed: Vec<Timed>,
    pub(super) graph: Graph,
    pub(super) counter_totals: Totals,
}

impl<'a> RunBuilder<'a> {
    pub(super) fn new(job: &'a Job, options: &'a Options, out: &'a mut RunWriter) -> Self {
        let mut run = Self {
            job,
            options,
            out,
            notes: job.notes.clone(),
            properties: Vec::new(),
            model: None,
            device: None,
            captured_at: None,
            clock: None,
            has_measurements: false,
            timelines: HashSet::new(),
            passed_over: HashSet::new(),
            executions: 0,
            timed: Vec::new(),
            graph: Graph::default(),
            counter_totals: Totals::default(),
        };
        // A file that the user named was meant to be read, even if nothing says what it is.
        for source in job.sources.iter().filter(|source| source.is_taken() || source.given_kind == Kind::File) {
            if let Some(defect) = source.defect.as_ref().filter(|_| source.role() != Some(Role::Declined)) {
                run.damaged(source, &defect.damage());
            }
        }
        run
    }

    /// The files of this format that are there to be read.
    pub(super) fn sources(&self, format: Format) -> Vec<&'a Source> {
        let is_wanted =
            |source: &&Source| source.format == Some(format) && source.is_taken() && source.defect.is_none();
        self.job.sources.iter().filter(is_wanted).collect()
    }

    /// Parses each file of a format whole, several at a time. One that fails becomes a note.
    pub(super) fn parse_all<T: Send>(
        &mut self,
        format: Format,
        parse: impl Fn(&str) -> Result<T, Damage> + Sync,
    ) -> Vec<(&'a Source, T)> {
        self.parse_all_named(format, |text, _| parse(text))
    }

    /// The same for a parser that needs the file's name too.
    pub(super) fn parse_all_named<T: Send>(
        &mut self,
        format: Format,
        parse: impl Fn(&str, &str) -> Result<T, Damage> + Sync,
    ) -> Vec<(&'a Source, T)> {
        let sources = self.sources(format);
        let parsed: Vec<_> = sources.par_iter().map(|source| parse(&source.text()?, source.file.name())).collect();
        sources
            .into_iter()
            .zip(parsed)
            .filter_map(|(source, parsed)| Some((source, self.sound(source, parsed)?)))
            .collect()
    }

    pub(super) fn parse<T>(&mut self, source: &Source, parse: impl Fn(&str) -> Result<T, Damage>) -> Option<T> {
        self.sound(source, source.text().and_then(|text| parse(&text)))
    }

    /// What was read from a file, unless it is damaged, which becomes a note.
    pub(super) fn sound<T>(&mut self, source: &Source, read: Result<T, Damage>) -> Option<T> {
        read.map_err(|damage| self.damaged(source, &damage)).ok()
    }

    pub(super) fn pass_over(&mut self, source: &'a Source, why: Note) {
        self.passed_over.insert(&source.path);
        self.note_all(source, [why]);
    }

    pub(super) fn pass_over_copy(&mut self, source: &'a Source) {
        let message = "another file holds the same measurement more fully, so this one was left out";
        self.pass_over(source, Note::info("copy_skipped", message, "to read this one, give it to ingest by itself"));
    }

    /// The first name of this kind that no timeline has.
    pub(super) fn free_timeline(&self, kind: &str) -> String {
        (0..)
            .map(|ordinal| timeline::numbered(kind, ordinal))
            .find(|name| !self.timelines.contains(name))
            .unwrap_or_default()
    }

    pub(super) fn damaged(&mut self, source: &Source, damage: &Damage) {
        self.notes.push(source.damage_note(damage));
    }

    pub(super) fn note_all(&mut self, source: &Source, notes: impl IntoIterator<Item = Note>) {
        self.notes.extend(notes.into_iter().map(|note| note.about(&source.path)));
    }

    /// The first file to give a property decides its value.
    pub(super) fn add_properties(&mut self, origin: &str, properties: Properties) {
        let mut known: HashSet<String> = self.properties.iter().map(|property| property.key.clone()).collect();
        let fresh = properties.into_iter().filter(|(key, _)| known.insert(key.clone()));
        self.properties.extend(fresh.map(|(key, value)| Property { key, value, origin: origin.to_owned() }));
    }

    /// The compiler's files proved to be of another model.
    pub(super) fn forget_build(&mut self) {
        (self.graph, self.model) = (Graph::default(), None);
        self.properties.retain(|property| property.origin != "compiler");
    }

    /// The file that the run's other files should be near.
    pub(super) fn first_measurement(&self) -> Option<&'a Source> {
        self.job.sources.iter().find(|source| source.is_taken() && source.role() == Some(Role::Measurement))
    }

    /// Decides whether there is a run at all, and writes the tables that describe it.
    pub(super) fn finish(mut self, fingerprints: &Fingerprints, former: Option<&Former>) -> Result<()> {
        self.note_declined();
        self.check_usable()?;
        let (generic, telling): (Vec<_>, Vec<_>) =
            [self.model.take(), self.job.design_name.clone()].into_iter().flatten().partition(|name| is_generic(name));
        let mut run = Run {
            id: self.out.run().clone(),
            is_merged: false,
            model: None,
            device: self.device.take(),
            captured_at: self.captured_at,
            ingested_at: Utc::now(),
            clock_mhz: self.clock.map(|clock| clock.mhz),
            clock_source: self.clock.map(|clock| clock.source.to_owned()),
            paths: Some(self.job.stored_paths()),
            fingerprint: fingerprints.whole(self.job, self.options, &[]),
            content_hash: Some(fingerprints.content.clone()),
            paths_hash: Some(fingerprints.paths.join(" ")),
            trace_options: Some(self.options.trace.as_flags().join(" ")).filter(|flags| !flags.is_empty()),
        };
        self.properties.sort();
        if let Some(former) = former {
            former.hand_down(&mut run, &mut self.properties);
            let lost =
                Note::warning("tags_lost", "the run was damaged, and any tags are gone", "give them with `vaisql tag`");
            self.notes.extend(former.tags.is_none().then_some(lost));
        }
        run.model = run.model.filter(|name| !generic.contains(name)).or(telling.into_iter().next());
        run.apply_tags(&mut self.properties, &self.options.tags);
        if let (None, Some(name)) = (&run.model, generic.first()) {
            let message = format!("many models are called `{name}`, so this run has no model");
            self.notes.push(Note::info("model_unnamed", message, "give --model, to tie its runs together over time"));
        }
        run.write(&self.properties, self.out)?;
        self.out.push(&MemberRow { member_id: run.id.as_str(), ordinal: 0, renamed_timelines: None })?;
        for source in &self.job.sources {
            self.out.push(&SourceFileRow {
                path: &source.path,
                format: source.format.map(Format::name),
                size_bytes: i64::try_from(source.file.size).unwrap_or(i64::MAX),
                origin: source.origin.as_str(),
                status: self.status(source),
                reader_version: source.format.map(Format::reader_version),
            })?;
        }
        write_notes(&self.notes, self.out)
    }

    fn status(&self, source: &Source) -> &'static str {
        if self.notes.iter().any(|note| note.severity == Severity::Error && note.file.as_ref() == Some(&source.path)) {
            "damaged"
        } else if source.is_skipped || self.passed_over.contains(source.path.as_str()) {
            "skipped"
        } else if source.role() == Some(Role::Declined) {
            "declined"
        } else if source.format.is_some() {
            "taken"
        } else {
            "unrecognised"
        }
    }

    /// Beside files that were read, a `graph.json` is more likely another program's, and VTune's
    /// database has had its say.
    fn note_declined(&mut self) {
        for source in &self.job.sources {
            let is_noise =
                self.has_measurements && matches!(source.format, Some(Format::PoplarJson | Format::VtuneDatabase));
            self.note_all(source, source.format.and_then(declined::note).filter(|_| !is_noise));
        }
    }

    fn check_usable(&mut self) -> Result<()> {
        let is_compiler_file = |source: &Source| {
            source.origin == Origin::Capture && source.role() == Some(Role::Compiler) && self.status(source) == "taken"
        };
        if !self.has_measurements {
            if !self.job.sources.iter().any(is_compiler_file) {
                return Err(self.nothing_usable());
            }
            let message = "the capture has compiler files but no timer records and no ONNX Runtime inferences, so nothing is timed";
            self.notes.push(Note::warning("no_timers", message, HOW_TO_CAPTURE));
        }
        let errors: Vec<&Note> = self.notes.iter().filter(|note| note.severity == Severity::Error).collect();
        if let Some(first) = errors.first().filter(|_| self.options.strict) {
            let error = Error::new(format!("{} has damaged files, and --strict refuses it", self.job.label));
            return Err(with_evidence(error, &errors)
                .help(format!("{}; or leave out --strict to ingest the rest", first.remedy)));
        }
        Ok(())
    }

    fn nothing_usable(&self) -> Error {
        let error = Error::new(format!("{} holds no profiling data", self.job.label));
        let mut reasons: Vec<&Note> = self.notes.iter().collect();
        reasons.sort_by_key(|note| (std::cmp::Reverse(note.severity), note.code == "older_files_skipped"));
        if let Some(first) = reasons.first() {
            return with_evidence(error, &reasons).help(&first.remedy);
        }
        let own: Vec<&Source> = self.job.sources.iter().filter(|source| source.origin == Origin::Capture).collect();
        let packed =
            own.iter().find_map(|it| Some((it, it.defect.as_ref().filter(|it| matches!(it, Defect::Packed(_)))?)));
        if let Some((source, defect)) = packed {
            return error
                .found(format!("{} {}", source.path, defect.damage()))
                .help(defect.remedy().unwrap_or_default());
        }
        let pointers = own.iter().filter(|source| source.defect == Some(Defect::LfsPointer));
        match some_of(pointers.map(|source| &source.path)).as_str() {
            "" if own.is_empty() => error.found("no files").help(HOW_TO_CAPTURE),
            "" => error
                .found(format!(
                    "{}, and no timer file, trace, profile or report of a known format",
                    count(own.len(), "file")
                ))
                .help(HOW_TO_CAPTURE),
            pointers => error
                .found(format!("Git LFS pointers in place of {pointers}"))
                .help("fetch the real files with `git lfs pull`"),
        }
    }
}

/// What folders are called whatever is compiled in them, and what exporters call every graph.
fn is_generic(model: &str) -> bool {
    const NAMES: &str = "artifacts build builds cache cachedir compile compiled design designs graph maingraph mlir model \
        modelcachekey models mycachedir onnx out output outputs result results temp tf2onnx tmp torchjit torchjitexport \
        vaipcache work";
    let letters =
        String::from_iter(model.trim_end_matches(".onnx").chars().filter(|c| c.is_alphanumeric())).to_lowercase();
    NAMES.split_whitespace().any(|name| name == letters)
}

fn with_evidence(error: Error, notes: &[&Note]) -> Error {
    notes.iter().take(8).fold(error, |error, note| match &note.file {
        Some(file) => error.found(format!("{file}: {}", note.message)),
        None => error.found(&note.message),
    })
}

pub(super) fn write_notes(notes: &[Note], out: &mut RunWriter) -> Result<()> {
    notes.iter().try_for_each(|Note { severity, code, file, message, remedy }| {
        out.push(&NoteRow { severity: severity.as_str(), code, file: file.as_deref(), message, remedy })
    })
}
