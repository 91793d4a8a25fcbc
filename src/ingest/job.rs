//! Decides which runs the given paths make, and which files belong to each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sources::{self, Origin, Source};
use super::{Options, newest};
use crate::capture::{Capture, EXPANDED_LIMIT, Kind, Progress, expand_past};
use crate::error::{Error, Result};
use crate::formats::{Format, Role, layer_names};
use crate::note::Note;
use crate::store::RunId;

/// File names that say nothing about the run, without their extensions.
const GENERIC_NAMES: &[&str] =
    &["vai_profile", "vaiprofile_data", "profile", "capture", "archive", "trace", "profiling", "console", "exec_graph"];

/// The input of one run.
pub(crate) struct Job {
    /// The paths, as a message names them.
    pub(crate) label: String,
    pub(super) paths: Vec<PathBuf>,
    pub(super) default_name: RunId,
    /// The design folder's name.
    pub(super) design_name: Option<String>,
    pub(super) sources: Vec<Source>,
    pub(super) notes: Vec<Note>,
    /// Why an archive among others cannot be opened.
    failure: Option<Error>,
}

/// Opens every path before anything is ingested, so that a typing mistake costs nothing.
pub(crate) fn plan(paths: &[PathBuf], options: &Options, progress: &Arc<Progress>) -> Result<Vec<Job>> {
    let mut shared = Vec::new();
    if let Some(path) = &options.names {
        shared.push(names_file(path, progress)?);
    }
    if let Some(path) = &options.design {
        shared.extend(design_files(sources::survey(&Capture::open(path, progress)?, Origin::Design)));
    }

    let mut jobs = Vec::new();
    for path in paths {
        let mut job = Job::open(path, options, progress)?;
        let archives: Vec<PathBuf> = job.sources.iter().filter_map(Source::archive_path).collect();
        if archives.is_empty() || job.has_measurements() {
            job.note_archives();
            jobs.push(job);
            continue;
        }
        // A folder of archives. What else it holds serves them all, as a design folder would.
        let beside = design_files(job.sources.clone());
        let open =
            |archive: &PathBuf| Job::open(archive, options, progress).unwrap_or_else(|it| Job::failed(archive, it));
        let (mut captures, others): (Vec<Job>, Vec<Job>) =
            archives.iter().map(open).partition(|job| job.has_measurements() || job.failure.is_some());
        if let Some(first) = captures.iter_mut().find(|job| job.failure.is_none()) {
            let remedy = "if it is meant to be a capture, collect it again";
            let left_out = |other: &Job| {
                Note::warning("archive_skipped", "this archive holds no profiling data", remedy).about(&other.label)
            };
            first.notes.extend(others.iter().map(left_out));
        }
        for capture in &mut captures {
            // What lies beside one archive is that pass's own.
            let is_another_s = |file: &Source| {
                let holds = |archive: &PathBuf| archive.parent() == file.file.disk_path().and_then(Path::parent);
                !file.file.folder().is_empty() && archives.iter().any(holds) && !holds(&capture.paths[0])
            };
            let own: Vec<Source> = beside.iter().filter(|file| !is_another_s(file)).cloned().collect();
            capture.sources.extend(own);
        }
        jobs.extend(if captures.is_empty() { vec![job] } else { captures });
    }
    if options.run.is_some() {
        jobs = Job::join(jobs).into_iter().collect();
    }
    for job in &mut jobs {
        job.sources.extend(shared.iter().cloned());
        job.design_name = options.design.as_deref().and_then(|design| own_name(design, 0));
    }
    Ok(jobs)
}

impl Job {
    fn open(path: &Path, options: &Options, progress: &Arc<Progress>) -> Result<Self> {
        let capture = Capture::open(path, progress)?;
        let mut sources = sources::survey(&capture, Origin::Capture);
        let mut notes = capture.notes.clone();
        if capture.kind != Kind::File && !options.all_files {
            notes.extend(newest::skip_older(&mut sources));
        }
        Ok(Self {
            label: path.display().to_string(),
            paths: vec![path.to_owned()],
            default_name: default_name(&capture),
            design_name: None,
            sources,
            notes,
            failure: None,
        })
    }

    /// It fails in its turn, so that the captures beside it are still ingested.
    fn failed(path: &Path, error: Error) -> Self {
        let label = path.display().to_string();
        let (default_name, paths) = (RunId::derived_from(&label), vec![path.to_owned()]);
        Self {
            label,
            paths,
            default_name,
            design_name: None,
            sources: Vec::new(),
            notes: Vec::new(),
            failure: Some(error),
        }
    }

    /// One job of many. Files of equal name are told apart by the path they were given under.
    fn join(mut jobs: Vec<Self>) -> Option<Self> {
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

    fn has_measurements(&self) -> bool {
        self.sources.iter().any(|source| source.role() == Some(Role::Measurement))
    }

    fn note_archives(&mut self) {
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
        self.failure.clone().map_or(Ok(()), Err)?;
        let taken = self.sources.iter().filter(|source| source.is_taken());
        if !expand_past(&Vec::from_iter(taken.map(|source| &source.file)), EXPANDED_LIMIT) {
            return Ok(());
        }
        Err(Error::new(format!("{} expands past {} GiB, the limit for one run", self.label, EXPANDED_LIMIT >> 30))
            .help("ingest its files as several runs, and merge those"))
    }
}

/// A design folder holds gigabytes of other files, and perhaps timers of other runs.
fn design_files(mut sources: Vec<Source>) -> Vec<Source> {
    sources.retain(|source| matches!(source.role(), Some(Role::Compiler | Role::Companion)));
    sources.retain(|source| source.format != Some(Format::XrtSummary));
    sources.iter_mut().for_each(|source| source.origin = Origin::Design);
    sources
}

/// The user asked for these names, so a fault in them is an error and not a note.
fn names_file(path: &Path, progress: &Arc<Progress>) -> Result<Source> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::new(format!("{} {cause}", path.display()))
            .help("--names takes a CSV file with the columns id, name and, if you like, op_type")
    };
    let capture = Capture::open(path, progress)?;
    let source = (capture.kind == Kind::File).then(|| sources::survey(&capture, Origin::Names).pop()).flatten();
    let mut source = source.ok_or_else(|| refuse(&"is not a file"))?;
    source.format = Some(Format::LayerNames);
    source.text().and_then(|text| layer_names::parse(&text)).map_err(|damage| refuse(&damage))?;
    Ok(source)
}

fn default_name(capture: &Capture) -> RunId {
    let name = own_name(&capture.path, 0).unwrap_or_default();
    let extensions = [".gz", ".zip", ".json", ".txt", ".bin", ".py", ".csv", ".log", ".md", ".xml", ".pop"]
        .iter()
        .filter(|_| capture.kind != Kind::Folder);
    let stem = extensions.fold(name.as_str(), |name, extension| name.strip_suffix(extension).unwrap_or(name));
    let is_generic = capture.kind != Kind::Folder
        && (GENERIC_NAMES.contains(&stem.to_lowercase().as_str())
            || ["record_timer_", "benchmark_"].iter().any(|start| stem.starts_with(start)));
    RunId::derived_from(own_name(&capture.path, 1).filter(|_| is_generic).as_deref().unwrap_or(stem))
}

/// A name for a run that stands for everything in a folder.
pub(crate) fn folder_name(folder: &Path) -> Option<RunId> {
    own_name(folder, 0).map(|name| RunId::derived_from(&name))
}

/// The name of the path, or of a folder some levels above it. `.` and `..` get their real names.
fn own_name(path: &Path, levels_up: usize) -> Option<String> {
    let absolute = std::path::absolute(path).ok()?;
    let path = absolute.ancestors().nth(levels_up)?;
    let name = path
        .file_name()
        .map(ToOwned::to_owned)
        .or_else(|| path.canonicalize().ok()?.file_name().map(ToOwned::to_owned));
    Some(name?.to_string_lossy().into_owned())
}
