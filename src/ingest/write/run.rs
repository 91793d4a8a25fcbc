//! Decides whether what the readers found is a run, and writes the tables that describe it.

use std::collections::HashSet;

use chrono::Utc;

use crate::capture::Kind;
use crate::error::{Error, ErrorKind, Result};
use crate::ingest::claim::Former;
use crate::ingest::fingerprint::Fingerprints;
use crate::ingest::{Job, Options};
use crate::model::{Clock, Facts};
use crate::note::{Note, Severity};
use crate::readers::{Defect, HOW_TO_CAPTURE, Origin, Role, Source};
use crate::store::tables::{MemberRow, NoteRow, SourceFileRow};
use crate::store::{Run, RunWriter};
use crate::wording::{count, some_of};

/// What all the readers have found.
pub(crate) struct Findings<'a> {
    pub(super) job: &'a Job,
    pub(super) options: &'a Options,
    pub(super) facts: Facts,
    /// Of the first timeline that has one.
    pub(super) clock: Option<Clock>,
    pub(super) notes: Vec<Note>,
    pub(super) passed_over: HashSet<&'a str>,
    pub(super) has_measurements: bool,
    pub(super) has_a_model: bool,
}

/// The faults that show before any parsing. A file that the user named was meant to be read, even if
/// nothing says what it is.
pub(super) fn defect_notes(sources: &[Source]) -> impl Iterator<Item = Note> {
    let meant =
        sources.iter().filter(|it| it.is_taken() || (it.given_kind == Kind::File && it.role() != Some(Role::Declined)));
    meant.filter_map(|source| Some(source.damage_note(&source.defect.as_ref()?.damage())))
}

impl Findings<'_> {
    pub(crate) fn write(
        mut self,
        fingerprints: &Fingerprints,
        former: Option<&Former>,
        out: &mut RunWriter,
    ) -> Result<()> {
        self.note_declined();
        self.check_usable()?;
        let (generic, telling): (Vec<_>, Vec<_>) = [self.facts.model.take(), self.job.design_name.clone()]
            .into_iter()
            .flatten()
            .partition(|name| is_generic(name));
        let mut run = Run {
            id: out.run().clone(),
            is_merged: false,
            model: None,
            device: self.facts.device.take(),
            captured_at: self.facts.captured_at,
            ingested_at: Utc::now(),
            clock_mhz: self.clock.map(|clock| clock.mhz),
            clock_source: self.clock.map(|clock| clock.source.to_owned()),
            paths: Some(self.job.stored_paths()),
            fingerprint: fingerprints.whole(self.job, self.options),
            content_hash: Some(fingerprints.content.clone()),
            paths_hash: Some(fingerprints.paths.join(" ")),
            trace_options: Some(self.options.hints.trace.as_flags().join(" ")).filter(|flags| !flags.is_empty()),
        };
        self.facts.properties.sort();
        if let Some(former) = former {
            former.hand_down(&mut run, &mut self.facts.properties);
            let lost =
                Note::warning("tags_lost", "the run was damaged, and any tags are gone", "give them with `vaisql tag`");
            self.notes.extend(former.tags.is_none().then_some(lost));
        }
        run.model = run.model.filter(|name| !generic.contains(name)).or(telling.into_iter().next());
        run.apply_tags(&mut self.facts.properties, &self.options.tags);
        if let (None, Some(name)) = (&run.model, generic.first()) {
            let message = format!("many models are called `{name}`, so this run has no model");
            self.notes.push(Note::info("model_unnamed", message, "give --model, to tie its runs together over time"));
        }
        run.write(&self.facts.properties, out)?;
        out.push(&MemberRow { member_id: run.id.as_str(), ordinal: 0, renamed_timelines: None })?;
        for source in &self.job.sources {
            out.push(&SourceFileRow {
                path: &source.path,
                format: source.format.map(|format| format.name),
                size_bytes: i64::try_from(source.file.size).unwrap_or(i64::MAX),
                origin: source.origin.as_str(),
                status: self.status(source),
                reader_version: source.format.map(|format| format.version),
                gives_times: source.format.map(|format| format.role == Role::Measurement && format.gives_times),
            })?;
        }
        write_notes(&self.notes, out)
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

    fn note_declined(&mut self) {
        for source in &self.job.sources {
            let format = source.format.filter(|format| !(format.is_last_resort && self.has_measurements));
            if let Some([what, remedy]) = format.and_then(|format| format.advice) {
                let message = format!("it was not read: it looks like {what}");
                self.notes.push(Note::warning("file_declined", message, remedy).about(&source.path));
            }
        }
    }

    fn check_usable(&mut self) -> Result<()> {
        let is_compiler_file = |source: &Source| {
            source.origin == Origin::Capture && source.role() == Some(Role::Compiler) && self.status(source) == "taken"
        };
        let is_only_a_model = || self.has_a_model && !self.job.has_measurements() && self.job.has_own_model();
        if !self.has_measurements {
            let note = if self.job.sources.iter().any(is_compiler_file) {
                let message = "the capture has compiler files but no timer records and no ONNX Runtime inferences, so nothing is timed";
                Note::warning("no_timers", message, HOW_TO_CAPTURE.split(';').next().unwrap_or_default())
            } else if is_only_a_model() {
                let remedy = "`vaisql run MODEL.onnx` profiles it; or ingest your own capture with --onnx MODEL.onnx";
                Note::info("model_only", "this is a model with no profile, so nothing is timed", remedy)
            } else {
                return Err(self.nothing_usable());
            };
            self.notes.push(note);
        }
        let errors: Vec<&Note> = self.notes.iter().filter(|note| note.severity == Severity::Error).collect();
        if let Some(first) = errors.first().filter(|_| self.options.strict) {
            let error = Error::new(format!("{} has damaged files, and --strict refuses it", self.job.label))
                .of_kind(ErrorKind::BadCapture);
            return Err(with_evidence(error, &errors)
                .help(format!("{}; or leave out --strict to ingest the rest", first.remedy)));
        }
        Ok(())
    }

    fn nothing_usable(&self) -> Error {
        let error = Error::new(format!("{} holds no profiling data", self.job.label)).of_kind(ErrorKind::BadCapture);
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
pub(crate) fn is_generic(model: &str) -> bool {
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

pub(crate) fn write_notes(notes: &[Note], out: &mut RunWriter) -> Result<()> {
    notes.iter().try_for_each(|Note { severity, code, file, message, remedy }| {
        out.push(&NoteRow { severity: severity.as_str(), code, file: file.as_deref(), message, remedy })
    })
}
