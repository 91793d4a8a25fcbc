//! Recognises a capture that has been ingested before, and whether it was read from the same files in the same way.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::{Job, Options};
use crate::capture::Kind;
use crate::readers::{Origin, Role, Source};
use crate::store::Run;

const PART_BYTES: u64 = 16 << 20;

/// The run's name is no part of them, nor are unrecognised files, which may be gigabytes.
pub(super) struct Fingerprints {
    /// Of the measurements, or of a capture's own files if it has none.
    pub(super) content: String,
    /// Of where it lies: in full, and as seen from the store, since the two may move together.
    pub(super) paths: [String; 2],
    files: Vec<u8>,
    models: Vec<u8>,
}

impl Fingerprints {
    pub(super) fn of(job: &Job, store: &Path) -> Self {
        let has_measurements = job.has_measurements();
        let has_compiler_files =
            job.sources.iter().any(|it| it.origin == Origin::Capture && it.role() == Some(Role::Compiler));
        let is_content = |source: &Source| {
            let is_of_its_kind = match source.role() {
                Some(Role::Measurement) => true,
                Some(Role::Model) => !has_measurements && !has_compiler_files,
                _ => !has_measurements,
            };
            source.origin == Origin::Capture && is_of_its_kind
        };
        let (mut files, mut models, mut content, mut last_archive) = (Vec::new(), Vec::new(), Vec::new(), None);
        for source in job.sources.iter().filter(|source| source.is_taken()) {
            let digest = match source.file.disk_path() {
                Some(path) => digest(path, name_that_matters(source)),
                // Hashing the archive itself saves inflating it twice.
                None if last_archive.replace(&source.given) != Some(&source.given) => digest(&source.given, ""),
                None => continue,
            };
            // The reader of the file will report a failure.
            let digest = digest.unwrap_or_else(|cause| terminated(&cause.to_string()));
            if is_content(source) || (source.origin == Origin::Capture && source.given_kind == Kind::Archive) {
                content.extend(&digest);
            }
            let is_a_model = source.role() == Some(Role::Model) && source.given_kind != Kind::Archive;
            if is_a_model { &mut models } else { &mut files }.extend(digest);
        }
        let (store, paths) = (full(store), Vec::from_iter(job.paths.iter().map(|path| full(path))));
        let from_store = |path: &PathBuf| {
            let shared = store.iter().zip(path).take_while(|(a, b)| a == b).count();
            PathBuf::from_iter(store.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)))
        };
        let paths = [Vec::from_iter(paths.iter().map(from_store)), paths]
            .map(|paths| hash(&Vec::from_iter(paths.iter().flat_map(|path| terminated(&path.to_string_lossy())))));
        Self { content: hash(&content), paths, files, models }
    }

    /// Of every file and option.
    pub(super) fn whole(&self, job: &Job, options: &Options) -> String {
        let others = self.without_models(job, options, &[]);
        if self.models.is_empty() {
            return others;
        }
        hash(&[others.as_bytes(), &self.models, format!("{:?}", options.hints.dimensions).as_bytes()].concat())
    }

    /// Runs of store format 1 have this one, and only they were given `tags`.
    pub(super) fn without_models(&self, job: &Job, options: &Options, tags: &[(String, String)]) -> String {
        let tags = BTreeMap::from_iter(tags.iter().cloned()).into_iter().map(|(key, value)| format!("{key}={value}"));
        // Only what is set counts, so that a new option leaves the fingerprints in a store as they are.
        let set = [
            options.hints.frequency_mhz.map(|mhz| format!("--frequency={mhz}")),
            options.all_files.then(|| "--all-files=".to_owned()),
            job.design_name.as_ref().map(|name| format!("--design={name}")),
        ];
        let words = tags.chain(set.into_iter().flatten()).chain(options.hints.trace.as_flags());
        hash(&Vec::from_iter(words.flat_map(|word| terminated(&word)).chain(self.files.iter().copied())))
    }
}

pub(super) fn of_merge<'a>(members: impl Iterator<Item = &'a Run>) -> String {
    let members = BTreeMap::from_iter(members.map(|member| (&member.id, &member.fingerprint)));
    hash(&Vec::from_iter(members.iter().flat_map(|(id, fingerprint)| terminated(&format!("{id} {fingerprint}")))))
}

/// With links followed, as far as it exists.
fn full(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|start| {
        Some(PathBuf::from_iter(start.canonicalize().ok()?.iter().chain(path.strip_prefix(start).ok()?)))
    });
    resolved.unwrap_or(path)
}

/// A lone file is the same under any name. In a folder, names carry numbers and order.
fn name_that_matters(source: &Source) -> &str {
    if source.given_kind == Kind::File { "" } else { &source.file.path }
}

fn hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

fn terminated(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

/// The hashes of the file's parts, which are taken side by side, and then its length and name.
fn digest(path: &Path, name: &str) -> io::Result<Vec<u8>> {
    let length = path.metadata()?.len();
    let parts = (0..length.div_ceil(PART_BYTES)).into_par_iter().map(|part| hash_part(path, part));
    let parts = parts.collect::<io::Result<Vec<_>>>()?.into_iter().flat_map(u128::to_le_bytes);
    Ok(parts.chain(terminated(&format!("{length} {name}"))).collect())
}

fn hash_part(path: &Path, part: u64) -> io::Result<u128> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(part * PART_BYTES))?;
    let (mut reader, mut hash) = (BufReader::with_capacity(128 << 10, file.take(PART_BYTES)), Xxh3::new());
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(hash.digest128());
        }
        hash.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
}
