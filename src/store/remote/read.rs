//! A run's files: from the cache, else from its pack, else from their own objects. Whichever it is, the sum must be the manifest's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::PathBuf;

use bytes::Bytes;
use rayon::prelude::*;

use super::View;
use super::listing::{Listed, ListedFile};
use crate::error::{Error, FileContext, Result};
use crate::store::{Problem, RunId};
use crate::table::Sum;

impl View {
    fn file(&self, table: &str, run: &RunId) -> Option<&ListedFile> {
        self.listing().run(run)?.file(table)
    }

    pub(in crate::store) fn runs_in(&self, table: &str) -> Vec<RunId> {
        self.listing().runs.iter().filter(|run| run.file(table).is_some()).map(|run| run.run_id.clone()).collect()
    }

    pub(in crate::store) fn address_of(&self, table: &str, run: &RunId) -> String {
        format!("{}/{}", self.remote.address(), self.file(table, run).map_or(format!("data/{table}"), ListedFile::key))
    }

    pub(in crate::store) fn size_of(&self, table: &str, run: &RunId) -> Result<Option<u64>> {
        Ok(self.listed(run)?.file(table).map(|file| file.bytes))
    }

    pub(in crate::store) fn sums(&self, run: &RunId) -> Result<Vec<(String, Sum)>> {
        Ok(self.listed(run)?.files.iter().map(|file| (file.table.0.clone(), file.sum())).collect())
    }

    fn listed(&self, run: &RunId) -> Result<&Listed> {
        let gone = || {
            Error::new(format!("there is no run named {run}"))
                .help("it may just have been removed")
                .of_kind(crate::ErrorKind::UnknownRun)
        };
        self.listing().run(run).ok_or_else(gone)
    }

    pub(in crate::store) fn open(&self, table: &str, run: &RunId) -> Result<File> {
        let listed = self.listed(run)?;
        let file =
            listed.file(table).ok_or_else(|| self.damage(&format!("data/{table}"), "has no file of this run"))?;
        let path = self.remote.cache.path(file);
        let cached = || {
            let mut copy = File::open(&path).ok()?;
            (Sum::of_reader(&mut copy).ok()? == file.sum() && copy.rewind().is_ok()).then_some(copy)
        };
        if file.is_packed && !path.exists() {
            self.unpack(&[listed])?;
        }
        cached().map_or_else(|| self.download(file), Ok)
    }

    pub(in crate::store) fn bytes(&self, table: &str, run: &RunId) -> Result<Bytes> {
        let mut bytes = Vec::new();
        io::copy(&mut self.open(table, run)?, &mut bytes).or_cannot("read from", &self.remote.cache.folder)?;
        Ok(bytes.into())
    }

    fn download(&self, file: &ListedFile) -> Result<File> {
        let draft = self.remote.cache.draft()?;
        let [out, copy] =
            [draft.reopen().or_cannot("write", draft.path())?, draft.reopen().or_cannot("read", draft.path())?];
        if let Some(fault) = self.fault(file, out)? {
            return Err(self.damage(&file.key(), fault));
        }
        self.remote.cache.adopt(&draft.into_temp_path(), file);
        Ok(copy)
    }

    /// What is wrong with the object, if anything, which meanwhile goes to `out`.
    fn fault(&self, file: &ListedFile, out: impl io::Write + Send + 'static) -> Result<Option<&'static str>> {
        let found = self.remote.bucket.download(&file.key(), out)?;
        Ok(found.map_or(Some("is missing"), |sum| (sum != file.sum()).then_some("has changed since it was written")))
    }

    fn damage(&self, key: &str, what: &str) -> Error {
        Error::new(format!("{}/{key} {what}", self.remote.address())).of_damage()
    }

    /// Brings the small files of many runs into the cache, with few requests.
    pub(in crate::store) fn prefetch(&self, runs: &[RunId]) -> Result<()> {
        let is_lacking = |run: &&Listed| run.packed().any(|file| !self.remote.cache.path(file).exists());
        self.unpack(&Vec::from_iter(runs.iter().filter_map(|run| self.listing().run(run)).filter(is_lacking)))
    }

    /// A pack is only a copy, so damage to it costs time and nothing else.
    fn unpack(&self, runs: &[&Listed]) -> Result<()> {
        let mut packs = BTreeMap::<_, Vec<&Listed>>::new();
        runs.iter().for_each(|run| packs.entry(&run.pack).or_default().push(run));
        packs.into_iter().try_for_each(|(pack, runs)| {
            let ranges = runs.iter().map(|run| run.offset..run.offset.saturating_add(run.packed_bytes())).collect();
            for (run, mut rest) in
                runs.iter().zip(self.remote.bucket.ranges(&pack.pack_key(), ranges)?.unwrap_or_default())
            {
                for file in run.packed() {
                    let bytes = rest.split_to(rest.len().min(file.bytes as usize));
                    if Sum::of(&bytes) == file.sum() {
                        self.remote.cache.keep(&bytes, file);
                    }
                }
            }
            Ok(())
        })
    }

    /// Reads every byte of the run's objects in the bucket itself.
    pub(in crate::store) fn problems(&self, run: &RunId) -> Result<Vec<Problem>> {
        let problem = |file: &ListedFile| {
            Ok(self.fault(file, io::sink())?.map(|what| Problem {
                run: Some(run.clone()),
                file: file.key(),
                what: what.to_owned(),
            }))
        };
        self.listed(run)?.files.par_iter().filter_map(|file| problem(file).transpose()).collect()
    }

    /// A folder with the user's own files, laid out as in a folder's store.
    pub(in crate::store) fn own_folder(&self) -> PathBuf {
        let (files, cache) = (&self.listing().own_files, &self.remote.cache.folder);
        let folder = cache.join(format!("own-{}", Sum::of(format!("{files:?}").as_bytes()).hash));
        let write = || {
            let draft = tempfile::tempdir_in(cache)?;
            for (name, text) in files.iter().filter(|(name, _)| crate::store::is_own_file(name)) {
                let path = draft.path().join(name);
                fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::write(&path, text))?;
            }
            fs::rename(draft.path(), &folder)
        };
        // Another process may have been quicker.
        drop((!files.is_empty() && !folder.exists()).then(write));
        folder
    }
}
