//! Local copies of objects, which never change. All stores share one limit, and the oldest copies go first.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_128;

use super::connect::{endpoint, variable};
use super::listing::ListedFile;
use crate::error::{Error, FileContext, Result};

const USUAL_LIMIT: u64 = 2 << 30;

#[derive(Debug)]
pub(super) struct Cache {
    /// This store's.
    pub(super) folder: PathBuf,
    limit: u64,
    /// What may still be added before the next look at the whole.
    allowance: AtomicU64,
}

impl Cache {
    pub(super) fn of(address: &str) -> Result<Self> {
        let usual = || {
            ["XDG_CACHE_HOME", "LOCALAPPDATA"]
                .into_iter()
                .find_map(variable)
                .map(PathBuf::from)
                .or_else(|| Some(std::env::home_dir()?.join(".cache")))
        };
        let root = variable("VAISQL_CACHE").map(PathBuf::from).or_else(|| Some(usual()?.join("vaisql")));
        let root = root
            .ok_or_else(|| Error::new("there is no home folder for a cache").help("name a folder in VAISQL_CACHE"))?;
        let limit = variable("VAISQL_CACHE_LIMIT")
            .map(|text| parse_size::Config::new().with_binary().parse_size(text))
            .transpose();
        let limit = limit
            .map_err(|_| Error::new("VAISQL_CACHE_LIMIT is no size").help("give one such as 500M or 8G"))?
            .unwrap_or(USUAL_LIMIT);
        let folder = root.join(format!("s3-{:032x}", xxh3_128(format!("{:?} {address}", endpoint()).as_bytes())));
        // What only a key may read in the bucket is not for the machine's other users.
        let mut maker = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut maker, 0o700);
        let made = maker.recursive(true).create(folder.join("files")).or_cannot("make the cache", &folder);
        made.map_err(|error| error.help("name a folder that can be written in VAISQL_CACHE"))?;
        Ok(Self { folder, limit, allowance: AtomicU64::new(0) })
    }

    pub(super) fn path(&self, file: &ListedFile) -> PathBuf {
        self.folder.join("files").join(format!("{}.{}", file.upload.0, file.table.0))
    }

    pub(super) fn draft(&self) -> Result<NamedTempFile> {
        let folder = self.folder.join("files");
        fs::create_dir_all(&folder).and_then(|()| NamedTempFile::new_in(&folder)).or_cannot("write in", &folder)
    }

    /// A copy that cannot be kept is only fetched again.
    pub(super) fn adopt(&self, from: &Path, file: &ListedFile) {
        drop(fs::rename(from, self.path(file)));
        if self
            .allowance
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(file.bytes))
            .is_err()
        {
            self.allowance.store(self.make_room(), Ordering::Relaxed);
        }
    }

    pub(super) fn keep(&self, bytes: &[u8], file: &ListedFile) {
        if let Ok(mut draft) = self.draft()
            && draft.write_all(bytes).is_ok()
        {
            self.adopt(&draft.into_temp_path(), file);
        }
    }

    /// Returns how much there is.
    fn make_room(&self) -> u64 {
        let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_ours = |store: &PathBuf| {
            store.file_name().and_then(|it| it.to_str()?.strip_prefix("s3-")).is_some_and(|it| it.len() == 32)
        };
        let stores = self.folder.parent().into_iter().flat_map(entries).filter(is_ours);
        let paths = stores.flat_map(|store| entries(&store.join("files")).chain([store.join(".summaries")]));
        let mut files = Vec::from_iter(
            paths.filter_map(|path| path.metadata().and_then(|it| Ok((it.modified()?, it.len(), path))).ok()),
        );
        files.sort();
        let mut used: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in &files {
            if used > self.limit / 8 * 7 && fs::remove_file(path).is_ok() {
                used -= bytes;
            }
        }
        self.limit.saturating_sub(used).min(self.limit / 8)
    }
}
