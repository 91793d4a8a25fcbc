//! Recognises an ingest that has been done before: the same content with the same options.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::sources::Source;
use super::{Job, Options};
use crate::capture::Kind;
use crate::store::Run;

const PART_BYTES: u64 = 16 << 20;

/// The run's name is no part of it, nor are unrecognised files, which may be gigabytes.
pub(super) fn of(job: &Job, options: &Options) -> String {
    let mut hash = Hash::of_tags(&options.tags);
    let trace = &options.trace;
    // Only what is set counts, so that a new option leaves the fingerprints in a store as they are.
    let set = [
        ("frequency", options.frequency_mhz.map(|mhz| mhz.to_string())),
        ("all-files", options.all_files.then(String::new)),
        ("design", job.design_name.clone()),
        ("generation", trace.generation.map(|generation| generation.as_str().to_owned())),
        ("column-shift", trace.column_shift.map(|shift| shift.to_string())),
        ("trace-offset", (trace.offset != 0).then(|| trace.offset.to_string())),
    ];
    let events = trace.events.iter().map(|(module, events)| (module.as_str(), Some(events.join(","))));
    set.into_iter()
        .chain(events)
        .filter_map(|(name, value)| Some(format!("--{name}={}", value?)))
        .for_each(|it| hash.add(&it));

    let mut last_archive = None;
    for source in job.sources.iter().filter(|source| source.is_taken()) {
        let outcome = match source.file.disk_path() {
            Some(path) => hash.add_file(path, name_that_matters(source)),
            // Hashing the archive itself saves inflating it twice.
            None if last_archive.replace(&source.given) != Some(&source.given) => hash.add_file(&source.given, ""),
            None => Ok(()),
        };
        // The reader of the file will report this.
        if let Err(cause) = outcome {
            hash.add(&cause.to_string());
        }
    }
    hash.finish()
}

pub(super) fn of_merge<'a>(members: impl Iterator<Item = &'a Run>, tags: &[(String, String)]) -> String {
    let mut members: Vec<&Run> = members.collect();
    members.sort_by_key(|member| &member.id);
    let mut hash = Hash::of_tags(tags);
    members.iter().for_each(|member| hash.add(&format!("{} {}", member.id, member.fingerprint)));
    hash.finish()
}

/// A lone file is the same under any name. In a folder, names carry numbers and order.
fn name_that_matters(source: &Source) -> &str {
    if source.given_kind == Kind::File { "" } else { &source.file.path }
}

struct Hash(Xxh3);

impl Hash {
    fn of_tags(tags: &[(String, String)]) -> Self {
        let mut hash = Self(Xxh3::new());
        // The last value given for a key is the one that counts.
        let tags: BTreeMap<_, _> = tags.iter().cloned().collect();
        tags.iter().for_each(|(key, value)| hash.add(&format!("{key}={value}")));
        hash
    }

    fn finish(self) -> String {
        format!("{:032x}", self.0.digest128())
    }

    fn add(&mut self, text: &str) {
        self.0.update(text.as_bytes());
        self.0.update(&[0]);
    }

    /// Hashes the file's parts side by side, and then their hashes.
    fn add_file(&mut self, path: &Path, name: &str) -> io::Result<()> {
        let length = path.metadata()?.len();
        let parts = (0..length.div_ceil(PART_BYTES)).into_par_iter().map(|part| hash_part(path, part));
        parts.collect::<io::Result<Vec<_>>>()?.iter().for_each(|part| self.0.update(&part.to_le_bytes()));
        self.add(&format!("{length} {name}"));
        Ok(())
    }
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
