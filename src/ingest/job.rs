//! The input of one run, and its name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::{pattern, survey};
use super::{Options, newest};
use crate::capture::{Capture, EXPANDED_LIMIT, Kind, expand_past};
use crate::error::{Error, ErrorKind, Result};
use crate::note::Note;
use crate::progress::Progress;
use crate::readers::{self, Origin, Role, Source};
use crate::store::RunId;

/// File names that say nothing about the run, without their extensions.
const GENERIC_NAMES: [&str; 5] = ["profile", "capture", "archive", "trace", "model"];

pub(crate) struct Job {
    /// The paths, as a message names them.
    pub(crate) label: String,
    pub(super) paths: Vec<PathBuf>,
    pub(super) default_name: RunId,
    /// The name that it shares with other jobs, if they are repeats of one setting in a sweep.
    pub(crate) repeat_of: Option<RunId>,
    /// The design folder's name.
    pub(super) design_name: Option<String>,
    pub(super) sources: Vec<Source>,
    pub(super) notes: Vec<Note>,
    /// Why an archive among others cannot be opened.
    pub(super) failure: Option<Error>,
    progress: Arc<Progress>,
}

impl Job {
    pub(super) fn open(path: &Path, options: &Options, progress: &Arc<Progress>) -> Result<Self> {
        let capture = Capture::open(path, progress)?;
        let mut sources = survey(&capture, Origin::Capture, &options.readers);
        let mut notes = capture.notes.clone();
        if capture.kind != Kind::File && !options.all_files && !options.split {
            notes.extend(newest::skip_older(&mut sources, &options.readers));
        }
        Ok(Self {
            label: path.display().to_string(),
            paths: vec![path.to_owned()],
            default_name: default_name(&capture),
            repeat_of: None,
            design_name: None,
            sources,
            notes,
            failure: None,
            progress: Arc::clone(progress),
        })
    }

    /// An archive or a subfolder in it. One that cannot be opened fails in its turn, so that the
    /// captures beside it are still ingested.
    pub(super) fn open_part(&self, path: &Path, options: &Options) -> Self {
        Self::open(path, options, &self.progress).unwrap_or_else(|error| Self {
            label: path.display().to_string(),
            paths: vec![path.to_owned()],
            default_name: RunId::derived_from(&path.display().to_string()),
            repeat_of: None,
            design_name: None,
            sources: Vec::new(),
            notes: Vec::new(),
            failure: Some(error),
            progress: Arc::clone(&self.progress),
        })
    }

    pub(super) fn with_sources(mut self, sources: Vec<Source>) -> Self {
        self.sources.extend(sources);
        self
    }

    /// Readers take a read that was cancelled for a damaged file, so this is asked after each.
    pub(super) fn check_wanted(&self) -> Result<()> {
        let error = Error::new(format!("the ingest of {} was cancelled", self.label)).of_kind(ErrorKind::Cancelled);
        if self.progress.is_cancelled() { Err(error) } else { Ok(()) }
    }

    /// One job of many. Files of equal name are told apart by the path they were given under.
    pub(super) fn join(mut jobs: Vec<Self>) -> Option<Self> {
        let mut seen = std::collections::HashSet::new();
        jobs.retain(|job| seen.insert(std::fs::canonicalize(&job.paths[0]).unwrap_or_else(|_| job.paths[0].clone())));
        if jobs.len() > 1 {
            jobs.iter_mut().flat_map(|job| &mut job.sources).for_each(Source::qualify_path);
        }
        let label = crate::wording::some_of(jobs.iter().map(|job| &job.label));
        let joined = jobs.into_iter().reduce(|mut joined, job| {
            joined.paths.extend(job.paths);
            joined.sources.extend(job.sources);
            joined.notes.extend(job.notes);
            joined.failure = joined.failure.or(job.failure);
            joined
        });
        joined.map(|job| Self { label, ..job })
    }

    pub(super) fn has_measurements(&self) -> bool {
        self.sources.iter().any(|source| source.role() == Some(Role::Measurement))
    }

    /// The model is among its own files, and not one that an option gave.
    pub(super) fn has_own_model(&self) -> bool {
        self.sources.iter().any(|source| source.role() == Some(Role::Model) && source.origin == Origin::Capture)
    }

    /// Models that the user gave replace those that were found. Of those, only the least deep are tried,
    /// since a Python environment holds thousands.
    pub(super) fn limit_models(&mut self) {
        const MOST_FOUND: usize = 16;
        let models = self.sources.iter_mut().filter(|source| source.role() == Some(Role::Model));
        let (given, mut found): (Vec<_>, Vec<_>) = models.partition(|source| source.given_kind == Kind::File);
        found.sort_by_key(|source| (source.origin, source.file.path.matches('/').count()));
        found
            .into_iter()
            .skip(if given.is_empty() { MOST_FOUND } else { 0 })
            .for_each(|source| source.is_skipped = true);
    }

    pub(super) fn note_archives(&mut self) {
        for source in self.sources.iter().filter(|source| source.is_archive) {
            let remedy = "if it is a capture, give it to ingest by itself";
            self.notes.push(Note::info("archive_skipped", "this archive was not opened", remedy).about(&source.path));
        }
    }

    /// The value of `runs.paths`.
    pub(super) fn stored_paths(&self) -> String {
        Vec::from_iter(self.paths.iter().map(|path| path.display().to_string())).join("\n")
    }

    /// How much there is to read.
    pub(crate) fn bytes(&self) -> u64 {
        self.sources
            .iter()
            .filter(|source| source.is_taken())
            .map(|source| source.file.size)
            .fold(0, u64::saturating_add)
    }

    pub(super) fn check_readable(&self) -> Result<()> {
        self.check_wanted()?;
        self.failure.clone().map_or(Ok(()), Err)?;
        let taken = self.sources.iter().filter(|source| source.is_taken() && source.role() != Some(Role::Model));
        if !expand_past(&Vec::from_iter(taken.map(|source| &source.file)), EXPANDED_LIMIT) {
            return Ok(());
        }
        Err(Error::new(format!("{} expands past {} GiB, the limit for one run", self.label, EXPANDED_LIMIT >> 30))
            .help("ingest its files as several runs, and merge those"))
    }
}

fn default_name(capture: &Capture) -> RunId {
    let name = own_name(&capture.path, 0).unwrap_or_default();
    let extensions = [".gz", ".zip", ".json", ".txt", ".bin", ".py", ".csv", ".log", ".md", ".xml", ".pop", ".onnx"]
        .iter()
        .filter(|_| capture.kind != Kind::Folder);
    let stem = extensions.fold(name.as_str(), |name, extension| name.strip_suffix(extension).unwrap_or(name));
    let mut generic_names = GENERIC_NAMES.into_iter().chain(readers::habits(|it| it.generic_names));
    let is_generic =
        capture.kind != Kind::Folder && generic_names.any(|name| pattern(name).matches(&stem.to_lowercase()));
    RunId::derived_from(own_name(&capture.path, 1).filter(|_| is_generic).as_deref().unwrap_or(stem))
}

/// A name for a run that stands for everything in a folder.
pub(crate) fn folder_name(folder: &Path) -> Option<RunId> {
    own_name(folder, 0).map(|name| RunId::derived_from(&name))
}

/// The name of the path, or of a folder some levels above it. `.` and `..` get their real names.
pub(super) fn own_name(path: &Path, levels_up: usize) -> Option<String> {
    let absolute = std::path::absolute(path).ok()?;
    let path = absolute.ancestors().nth(levels_up)?;
    let name = path
        .file_name()
        .map(ToOwned::to_owned)
        .or_else(|| path.canonicalize().ok()?.file_name().map(ToOwned::to_owned));
    Some(name?.to_string_lossy().into_owned())
}
