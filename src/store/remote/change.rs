//! Publishing and removing runs. A change that another writer's does not touch is made all the same; any other is `Overtaken`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bucket::Content;
use super::listing::{Facts, Listed, ListedFile, Listing, Token};
use super::packs::is_worth_packing;
use super::{State, View};
use crate::error::{Error, FileContext, Result};
use crate::store::{Entry, RunId, Staging, Store, table_named};
use crate::table::{Sum, staged_file};

impl View {
    /// Both happen, or neither. `store` is that of this view.
    pub(in crate::store) fn change(&self, store: &Store, staged: &[Staging], removed: &[RunId]) -> Result<()> {
        let arriving = self.upload(store, staged)?;
        let changed = Vec::from_iter(arriving.iter().map(|run| &run.run_id).chain(removed));
        let made = self.commit(|now| {
            self.check_not_swept(now)?;
            self.check_untouched(now, &changed, &arriving)?;
            now.runs.retain(|run| !changed.contains(&&run.run_id));
            now.runs.extend(arriving.iter().cloned());
            Ok(())
        })?;
        // The change is made. If this fails, the next writer does it.
        drop(made.join_packs());
        Ok(())
    }

    /// What the writer decided on: the runs of these names, their members, and the merged runs that hold them.
    fn check_untouched(&self, now: &Listing, changed: &[&RunId], arriving: &[Listed]) -> Result<()> {
        let matters = |run: &&Listed| {
            changed.iter().any(|id| id.collides_with(&run.run_id) || run.facts.members.contains(id))
                || arriving.iter().any(|new| new.facts.members.contains(&run.run_id))
        };
        let files =
            |listing: &Listing| Vec::from_iter(listing.runs.iter().filter(matters).map(|run| run.files.clone()));
        if files(self.listing()) == files(now) {
            Ok(())
        } else {
            Err(Error::overtaken("another writer changed the same run"))
        }
    }

    fn upload(&self, store: &Store, staged: &[Staging]) -> Result<Vec<Listed>> {
        let (mut runs, mut new) = (Vec::new(), Vec::new());
        for staging in staged {
            let (upload, mut files) = (Token::random()?, Vec::new());
            for table in staging.tables.iter().filter_map(|name| table_named(name)) {
                let path = staged_file(staging.folder(), table);
                if !path.exists() {
                    files.extend(self.listing().run(staging.run()).and_then(|run| run.file(table.name)).cloned());
                    continue;
                }
                let Sum { bytes, hash } = Sum::of_file(&path).or_cannot("read", &path)?;
                let is_packed = is_worth_packing(table.name, bytes as u64);
                let file = ListedFile {
                    table: Token(table.name.to_owned()),
                    upload: upload.clone(),
                    bytes: bytes as u64,
                    xxh3: hash,
                    is_packed,
                };
                new.push((path, file.clone()));
                files.push(file);
            }
            runs.push(Listed {
                run_id: staging.run().clone(),
                files,
                pack: upload,
                offset: 0,
                facts: Facts::default(),
            });
        }
        if runs.is_empty() {
            return Ok(runs);
        }
        self.prefetch(&Vec::from_iter(runs.iter().map(|run| run.run_id.clone())))?;
        self.remote
            .bucket
            .upload(new.iter().map(|(path, file)| (file.key(), Content::File(path.clone()))).collect())?;
        new.iter().for_each(|(path, file)| self.remote.cache.adopt(path, file));

        // What selectors need is read from the run as it will be.
        let mut listing = Listing::default();
        listing.runs.clone_from(&runs);
        listing.sort();
        let ahead = Self { remote: Arc::clone(&self.remote), state: Arc::new(State { listing, ..State::default() }) };
        let store = Store { view: Some(ahead.clone()), ..store.clone() };
        for run in &mut runs {
            run.facts = Entry::of(&store, &run.run_id, 0, (0, std::time::UNIX_EPOCH))?.into();
        }
        ahead.pack(&mut runs).map(|()| runs)
    }

    pub(in crate::store) fn keep_own_files(&self, files: &BTreeMap<String, String>) -> Result<()> {
        let add = |now: &mut Listing| {
            if files.keys().any(|name| now.own_files.get(name) != self.listing().own_files.get(name)) {
                return Err(Error::overtaken("another writer changed the same file"));
            }
            now.own_files.extend(files.clone());
            now.own_files.retain(|_, text| !text.trim().is_empty());
            Ok(())
        };
        self.commit(add).map(drop)
    }
}
