//! Files that vaisql writes outside the store. Each appears whole, and none replaces a file that
//! someone else wrote or edited.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3;

use crate::error::{Error, FileContext, Result};

/// Lists the files that vaisql wrote in a folder, each with a hash of its content.
const RECORD: &str = ".vaisql-outputs.json";

pub(crate) struct OutputFolder {
    path: PathBuf,
    written: BTreeMap<String, String>,
    force: bool,
}

impl OutputFolder {
    pub(crate) fn new(path: PathBuf, force: bool) -> Self {
        let written = fs::read(path.join(RECORD)).ok().and_then(|record| serde_json::from_slice(&record).ok());
        Self { path, written: written.unwrap_or_default(), force }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if writing these files would destroy someone's work.
    pub(crate) fn check<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let is_foreign = |name: &&str| {
            let path = self.path.join(name);
            path.symlink_metadata().is_ok() && !hash_of(&path).is_ok_and(|hash| self.written.get(*name) == Some(&hash))
        };
        let foreign: Vec<&str> = names.into_iter().filter(is_foreign).collect();
        if foreign.is_empty() || self.force {
            return Ok(());
        }
        Err(Error::new(format!(
            "{} holds files that vaisql did not write, or that have been edited",
            self.path.display()
        ))
        .found(foreign.join(", "))
        .help("write elsewhere with --out, or add --force to replace them"))
    }

    /// Writes all of the files, or none if any is in the way.
    pub(crate) fn write(mut self, files: &[(String, Vec<u8>)]) -> Result<()> {
        self.check(files.iter().map(|(name, _)| name.as_str()))?;
        fs::create_dir_all(&self.path).or_cannot("make", &self.path)?;
        for (name, content) in files {
            replace(&self.path.join(name), content)?;
            self.record(name)?;
        }
        Ok(())
    }

    /// Removes what an earlier command wrote, other than these files, and the folder if nothing is left.
    /// A file that someone has edited stays.
    pub(crate) fn clear_except(mut self, names: &[&str]) -> Result<()> {
        if self.written.is_empty() {
            return Ok(());
        }
        let is_plain = |name: &str| Path::new(name).file_name().is_some_and(|own| own == name);
        for (name, hash) in self.written.extract_if(.., |name, _| !names.contains(&name.as_str())) {
            let path = self.path.join(&name);
            if is_plain(&name) && hash_of(&path).is_ok_and(|now| now == hash) {
                fs::remove_file(&path).or_cannot("remove", &path)?;
            }
        }
        if !self.written.is_empty() {
            return self.save_record();
        }
        fs::remove_file(self.path.join(RECORD)).or_cannot("remove", &self.path.join(RECORD))?;
        // This removes only an empty folder.
        drop(fs::remove_dir(&self.path));
        Ok(())
    }

    fn record(&mut self, name: &str) -> Result<()> {
        self.written.insert(name.to_owned(), hash_of(&self.path.join(name))?);
        self.save_record()
    }

    fn save_record(&self) -> Result<()> {
        replace(&self.path.join(RECORD), &serde_json::to_vec(&self.written).or_cannot("write", &self.path)?)
    }
}

/// Writes one file as it is made, under the same rule.
pub(crate) fn write_one<T>(path: &Path, force: bool, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    make_one(path, force, |draft| {
        let mut out = BufWriter::new(draft.as_file());
        write(&mut out).and_then(|written| out.flush().or_cannot("write", path).map(|()| written))
    })
}

/// The same for a writer that must open the file itself.
pub(crate) fn make_one<T>(path: &Path, force: bool, make: impl FnOnce(&NamedTempFile) -> Result<T>) -> Result<T> {
    let (folder, name) =
        (|| OutputFolder::new(folder_of(path).to_owned(), force), path.file_name().unwrap_or_default());
    let Some(name) = name.to_str().filter(|name| !name.is_empty()) else {
        return Err(Error::new(format!("{} is no name for a file", path.display())).help("give --out a file's name"));
    };
    folder().check([name]).map_err(|error| Error {
        summary: format!("{} exists, and vaisql did not write it or it has been edited", path.display()),
        found: Vec::new(),
        ..error
    })?;
    let draft = draft_for(path)?;
    let written = make(&draft)?;
    put_in_place(draft, path)?;
    // Read anew, since another export may have written to the folder meanwhile.
    folder().record(name).map(|()| written)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary file that can be renamed to `path`, with the permissions of an ordinary new file.
pub(crate) fn draft_for(path: &Path) -> Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".vaisql-draft-")
        .make_in(folder_of(path), |path| fs::File::create_new(path))
        .or_cannot("write", path)
}

pub(crate) fn put_in_place(draft: NamedTempFile, path: &Path) -> Result<()> {
    crate::in_use::rename(&draft.into_temp_path(), path).or_cannot("write", path)
}

fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let mut draft = draft_for(path)?;
    draft.write_all(content).or_cannot("write", path)?;
    put_in_place(draft, path)
}

pub(crate) fn hash_of(path: &Path) -> Result<String> {
    let (mut reader, mut hash) = (BufReader::new(fs::File::open(path).or_cannot("read", path)?), Xxh3::new());
    while let bytes @ [_, ..] = reader.fill_buf().or_cannot("read", path)? {
        hash.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
    Ok(format!("{:032x}", hash.digest128()))
}
