//! Decides which runs the given paths make, and which files belong to each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::job::own_name;
use super::survey::survey;
use super::{Job, Options, split};
use crate::capture::{Capture, Kind, natural_order};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::progress::Progress;
use crate::readers::{Defect, Format, LAYER_NAMES, Origin, Role, Source, check_layer_names};

/// Opens every path before anything is ingested, so that a typing mistake costs nothing.
pub(crate) fn plan(paths: &[PathBuf], options: &Options, progress: &Arc<Progress>) -> Result<Vec<Job>> {
    let mut shared = Vec::new();
    if let Some(path) = &options.names {
        shared.push(names_file(path, options, progress)?);
    }
    if let Some(path) = &options.design {
        shared.extend(design_files(survey(&Capture::open(path, progress)?, Origin::Design, &options.readers)));
    }
    for (path, origin) in &options.models {
        shared.push(model_file(path, *origin, options, progress)?);
    }
    let mut jobs = Vec::new();
    for path in paths {
        if crate::store::Store::is_at(path) {
            return Err(Error::new(format!("{} is a vaisql store, and no capture", path.display()))
                .help(format!("to see its runs, use `vaisql runs --store {}`", path.display())));
        }
        let job = Job::open(path, options, progress)?;
        if options.split {
            let beside = design_files(job.sources.clone());
            jobs.extend(split::by_session(&job, options)?.into_iter().map(|part| part.with_sources(beside.clone())));
        } else {
            jobs.extend(divide(job, options));
        }
    }
    if options.run.is_some() {
        jobs = Job::join(jobs).into_iter().collect();
    }
    for job in &mut jobs {
        job.sources.extend(shared.iter().cloned());
        job.limit_models();
        job.design_name = options.design.as_deref().and_then(|design| own_name(design, 0));
    }
    Ok(jobs)
}

fn divide(mut job: Job, options: &Options) -> Vec<Job> {
    let archives: Vec<PathBuf> = job.sources.iter().filter_map(Source::archive_path).collect();
    if !archives.is_empty() && !job.has_measurements() {
        return by_archive(job, &archives, options);
    }
    let folders = if options.run.is_none() && !options.all_files { captures_in_subfolders(&job) } else { Vec::new() };
    if let Some(models) = several_models(&job).filter(|_| options.run.is_none()) {
        return models.iter().map(|model| job.open_part(model, options)).collect();
    }
    if folders.is_empty() {
        job.note_archives();
        return vec![job];
    }
    // What lies outside them all serves them all, as a design folder would.
    let mut beside = design_files(job.sources.clone());
    beside.retain(|source| !folders.iter().any(|folder| Path::new(&source.file.path).starts_with(folder)));
    let parts = folders.iter().flat_map(|folder| divide(job.open_part(&job.paths[0].join(folder), options), options));
    parts.map(|part| part.with_sources(beside.clone())).collect()
}

/// The models at the top of a folder that holds nothing else to read. Each is a run.
fn several_models(job: &Job) -> Option<Vec<PathBuf>> {
    let known = Vec::from_iter(job.sources.iter().filter(|source| source.is_taken()));
    let models = known.iter().filter(|source| source.file.folder().is_empty()).filter_map(|it| it.file.disk_path());
    let models = Vec::from_iter(models.map(Path::to_owned));
    (models.len() > 1 && known.iter().all(|source| source.role() == Some(Role::Model))).then_some(models)
}

/// The subfolders that are captures of their own, if the folder is no capture itself. One execution may
/// put different kinds of file in different folders, but does not spread one kind.
fn captures_in_subfolders(job: &Job) -> Vec<String> {
    let measurements = Vec::from_iter(job.sources.iter().filter(|source| source.role() == Some(Role::Measurement)));
    let Some(first) = measurements.first().filter(|first| first.given_kind == Kind::Folder) else { return Vec::new() };
    let holds_all = |folder: &&Path| measurements.iter().all(|source| Path::new(&source.file.path).starts_with(folder));
    let root = Path::new(first.file.folder()).ancestors().find(holds_all).unwrap_or(Path::new(""));
    let subfolder = |source: &Source| {
        let name = Path::new(source.file.folder()).strip_prefix(root).ok()?.iter().next()?;
        Some(root.join(name).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    };
    let mut formats = BTreeMap::<String, Vec<Option<Format>>>::new();
    for source in &measurements {
        let Some(folder) = subfolder(source) else { return Vec::new() };
        let own = formats.entry(folder).or_default();
        own.extend((!own.contains(&source.format)).then_some(source.format));
    }
    let all = Vec::from_iter(formats.values().flatten());
    if !all.iter().enumerate().any(|(at, format)| all[..at].contains(format)) {
        return Vec::new();
    }
    let mut others =
        Vec::from_iter(job.sources.iter().filter(|source| source.role() == Some(Role::Compiler)).filter_map(subfolder));
    others.retain(|folder| !formats.contains_key(folder));
    others.dedup();
    // Several builds cannot all be the design of these captures.
    let mut folders = Vec::from_iter(formats.into_keys().chain(if others.len() > 1 { others } else { Vec::new() }));
    folders.sort_by_cached_key(|folder| natural_order(folder));
    folders
}

/// What else the folder holds serves them all, as a design folder would.
fn by_archive(job: Job, archives: &[PathBuf], options: &Options) -> Vec<Job> {
    let beside = design_files(job.sources.clone());
    let (mut captures, others): (Vec<Job>, Vec<Job>) = archives
        .iter()
        .map(|archive| job.open_part(archive, options))
        .partition(|job| job.has_measurements() || job.failure.is_some());
    if let Some(first) = captures.iter_mut().find(|job| job.failure.is_none()) {
        let remedy = "if it is meant to be a capture, collect it again";
        let left_out = |other: &Job| {
            Note::warning("archive_skipped", "this archive holds no profiling data", remedy).about(&other.label)
        };
        first.notes.extend(others.iter().map(left_out));
    }
    let with_own = |capture: Job| {
        // What lies beside one archive is that pass's own.
        let belongs_to_another = |file: &Source| {
            let holds = |archive: &PathBuf| archive.parent() == file.file.disk_path().and_then(Path::parent);
            !file.file.folder().is_empty() && archives.iter().any(holds) && !holds(&capture.paths[0])
        };
        let own = beside.iter().filter(|file| !belongs_to_another(file)).cloned().collect();
        capture.with_sources(own)
    };
    if captures.is_empty() { vec![job] } else { captures.into_iter().map(with_own).collect() }
}

/// A design folder holds gigabytes of other files, and perhaps timers of other runs.
fn design_files(mut sources: Vec<Source>) -> Vec<Source> {
    sources.retain(|source| matches!(source.role(), Some(Role::Compiler | Role::Companion | Role::Model)));
    sources.retain(|source| source.format.is_some_and(|format| !format.is_of_a_process));
    sources.iter_mut().for_each(|source| source.origin = Origin::Design);
    sources
}

/// The user asked for these names, so a fault in them is an error and not a note.
fn names_file(path: &Path, options: &Options, progress: &Arc<Progress>) -> Result<Source> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::new(format!("{} {cause}", path.display()))
            .help("--names takes a CSV file with the columns id, name and, if you like, op_type")
    };
    let capture = Capture::open(path, progress)?;
    let source =
        (capture.kind == Kind::File).then(|| survey(&capture, Origin::Names, &options.readers).pop()).flatten();
    let mut source = source.ok_or_else(|| refuse(&"is not a file"))?;
    source.format = Some(LAYER_NAMES);
    source.text().and_then(|text| check_layer_names(&text)).map_err(|damage| refuse(&damage))?;
    Ok(source)
}

fn model_file(path: &Path, origin: Origin, options: &Options, progress: &Arc<Progress>) -> Result<Source> {
    let capture = Capture::open(path, progress)?;
    let source = (capture.kind == Kind::File).then(|| survey(&capture, origin, &options.readers).pop()).flatten();
    let refuse = |cause: &dyn std::fmt::Display, help| Error::new(format!("{} {cause}", path.display())).help(help);
    let usual = "--onnx takes a model as ONNX saves it, such as model.onnx";
    let source = source.ok_or_else(|| refuse(&"is a folder or an archive", usual))?;
    match &source.defect {
        Some(defect) if origin == Origin::Onnx => {
            Err(refuse(&defect.damage(), defect.remedy().filter(|_| *defect != Defect::Empty).unwrap_or(usual)))
        }
        _ if origin == Origin::Onnx && source.role() != Some(Role::Model) => Err(refuse(&"is no ONNX model", usual)),
        _ => Ok(source),
    }
}
