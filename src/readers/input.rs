//! A run's files as one reader sees them, and what that reader has to say about them.

use std::fs::File;
use std::path::Path;

use rayon::prelude::*;

use super::Hints;
use super::format::{Format, Role};
use super::source::Source;
use crate::error::{FileContext, Result};
use crate::note::Note;
use crate::parse::Damage;

/// Each reader has one of its own.
pub(crate) struct Input<'a> {
    all: &'a [Source],
    scratch_folder: &'a Path,
    pub(crate) hints: &'a Hints,
    pub(crate) notes: Vec<Note>,
    /// The paths of the files that it left out.
    pub(crate) passed_over: Vec<&'a str>,
    /// It has found something that is worth a run.
    pub(crate) has_measurements: bool,
}

impl<'a> Input<'a> {
    pub(crate) fn new(all: &'a [Source], hints: &'a Hints, scratch_folder: &'a Path) -> Self {
        Self { all, scratch_folder, hints, notes: Vec::new(), passed_over: Vec::new(), has_measurements: false }
    }

    /// The files of this format that are there to be read.
    pub(crate) fn sources(&self, format: Format) -> Vec<&'a Source> {
        let is_wanted =
            |source: &&Source| source.format == Some(format) && source.is_taken() && source.defect.is_none();
        self.all.iter().filter(is_wanted).collect()
    }

    /// Parses each file of a format whole, several at a time. One that fails becomes a note.
    pub(crate) fn parse_all<T: Send>(
        &mut self,
        format: Format,
        parse: impl Fn(&str) -> Result<T, Damage> + Sync,
    ) -> Vec<(&'a Source, T)> {
        self.parse_all_named(format, |text, _| parse(text))
    }

    /// The same for a parser that needs the file's name too.
    pub(crate) fn parse_all_named<T: Send>(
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

    pub(crate) fn parse<T>(&mut self, source: &Source, parse: impl Fn(&str) -> Result<T, Damage>) -> Option<T> {
        self.sound(source, source.text().and_then(|text| parse(&text)))
    }

    /// What was read from a file, unless it is damaged, which becomes a note.
    pub(crate) fn sound<T>(&mut self, source: &Source, read: Result<T, Damage>) -> Option<T> {
        read.map_err(|damage| self.damaged(source, &damage)).ok()
    }

    pub(crate) fn pass_over(&mut self, source: &'a Source, why: Note) {
        self.passed_over.push(&source.path);
        self.note_all(source, [why]);
    }

    pub(crate) fn pass_over_copy(&mut self, source: &'a Source) {
        let message = "another file holds the same measurement more fully, so this one was left out";
        self.pass_over(source, Note::info("copy_skipped", message, "to read this one, give it to ingest by itself"));
    }

    /// For measurements that may be of different models or settings, and so are never added or pooled.
    pub(crate) fn note_apart(&mut self, count: usize, what: &str) {
        let message = format!("the files tell of {count} {what}, so each is a timeline of its own");
        let remedy = "to compare them, keep each in a file of its own, and give ingest the files one by one";
        self.notes.extend((count > 1).then(|| Note::info("runs_joined", message, remedy)));
    }

    pub(crate) fn damaged(&mut self, source: &Source, damage: &Damage) {
        self.notes.push(source.damage_note(damage));
    }

    pub(crate) fn note_all(&mut self, source: &Source, notes: impl IntoIterator<Item = Note>) {
        self.notes.extend(notes.into_iter().map(|note| note.about(&source.path)));
    }

    /// The file that the run's other files should be near. It may be another reader's.
    pub(crate) fn first_measurement(&self) -> Option<&'a Source> {
        self.all.iter().find(|source| source.is_taken() && source.role() == Some(Role::Measurement))
    }

    /// A nameless file, for what does not fit in memory.
    pub(crate) fn scratch_file(&self) -> Result<File> {
        tempfile::tempfile_in(self.scratch_folder).or_cannot("write in", self.scratch_folder)
    }
}
