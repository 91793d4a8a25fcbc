//! A table that no run has rows in holds one file with none, so that a reader's `<table>/*.parquet` finds the columns.

use std::fs;

use rayon::prelude::*;

use super::{RunId, Staging, Store};
use crate::in_use;
use crate::table::{Table, TableFile, staged_file};

/// No run can have this name. Spark and pandas would pass over one that starts with `_` or a dot.
pub(super) const NAME: &str = "(empty).parquet";

/// For a table that has just been given a file. If another program has the placeholder open, it does no harm by staying.
pub(super) fn remove(store: &Store, table: &Table) {
    drop(fs::remove_file(store.table_folder(table).join(NAME)));
}

/// Gives one to each of the tables that has no file, and returns those. A full disk must not keep a change
/// from ending, so a failure is left for the next change to make good.
pub(super) fn provide(store: &Store, tables: &[&'static Table]) -> Vec<&'static Table> {
    let has_a_file = |table: &Table| {
        let folder = store.table_folder(table);
        let mut names = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.any(|name| !name.as_encoded_bytes().starts_with(b"."))
    };
    let bare = Vec::from_iter(tables.iter().copied().filter(|table| !has_a_file(table)));
    let staging = (!bare.is_empty()).then(|| Staging::new(store, RunId::derived_from(NAME)).ok()).flatten();
    let write = |table: &&'static Table| {
        let (draft, folder) = (staged_file(staging.as_ref()?.folder(), table), store.table_folder(table));
        TableFile::create(draft.clone(), table, String::new()).and_then(|mut file| file.close()).ok()?;
        fs::create_dir_all(&folder).and_then(|()| in_use::rename(&draft, &folder.join(NAME))).ok().map(|()| *table)
    };
    bare.par_iter().filter_map(write).collect()
}
