//! Files that vaisql writes outside the store. Each appears whole, and none replaces a file that
//! someone else wrote. A folder's files, which people open in a spreadsheet, are also kept once edited.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_128;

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
            path.symlink_metadata().is_ok()
                && !fs::read(path).is_ok_and(|content| self.written.get(*name) == Some(&hash(&content)))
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
            self.written.insert(name.clone(), hash(content));
            replace(&self.path.join(RECORD), &serde_json::to_vec(&self.written).or_cannot("write", &self.path)?)?;
        }
        Ok(())
    }
}

/// Writes one file that begins with `signature`, by which a later export knows it for its own.
pub(crate) fn write_signed<T>(
    path: &Path,
    signature: &str,
    force: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut start = vec![0; signature.len()];
    let is_ours =
        fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == signature.as_bytes();
    if path.symlink_metadata().is_ok() && !is_ours && !force {
        return Err(Error::new(format!("{} exists, and vaisql did not write it", path.display()))
            .help("write elsewhere with --out, or add --force to replace it"));
    }
    let mut draft = BufWriter::new(draft_for(path)?);
    let written = write(&mut draft)?;
    draft.into_inner().or_cannot("write", path)?.persist(path).or_cannot("write", path)?;
    Ok(written)
}

/// A temporary file that can be renamed to `path`, with the permissions of an ordinary new file.
pub(crate) fn draft_for(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::Builder::new()
        .prefix(".vaisql-draft-")
        .make_in(folder, |path| fs::File::create_new(path))
        .or_cannot("write", path)
}

fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let mut draft = draft_for(path)?;
    draft.write_all(content).or_cannot("write", path)?;
    draft.persist(path).map(drop).or_cannot("write", path)
}

fn hash(content: &[u8]) -> String {
    format!("{:032x}", xxh3_128(content))
}
