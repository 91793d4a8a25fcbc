//! The user's own views in a store: saving one, and noticing when they change.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use super::{RunId, Session, Store};
use crate::engine::{check_is_one_query, is_sql_name};
use crate::error::{Error, Result};
use crate::store;

impl Store {
    /// Each file, with its size and time.
    pub(crate) fn own_views(&self) -> Vec<(PathBuf, u64, Option<SystemTime>)> {
        let entries = fs::read_dir(self.store.sql_folder().join("views")).into_iter().flatten().flatten();
        let mut files = Vec::from_iter(
            entries.filter_map(|it| it.metadata().ok().map(|file| (it.path(), file.len(), file.modified().ok()))),
        );
        files.sort();
        files
    }

    pub(crate) fn run_named(&self, selector: &str) -> Result<RunId> {
        self.store.snapshot()?.select_loosely(selector)
    }
}

impl Session {
    /// Keeps a query as a view, and returns its file. No view is ever overwritten.
    pub(crate) fn save_view(&self, name: &str, sql: &str) -> Result<PathBuf> {
        let (store, name) = (self.store(), name.to_lowercase());
        if !is_sql_name(&name) {
            return Err(Error::new(format!("{name} is no SQL name")).help("use letters, digits and underscores"));
        }
        let file = format!("sql/views/{name}.sql");
        let check_free =
            |store: &store::Store| match self.engine.library().has(&name) || store.own_files()?.contains_key(&file) {
                true => Err(Error::new(format!("the name {name} is taken"))
                    .help("choose another, or edit its file if it is yours")),
                false => Ok(()),
            };
        check_free(&store.store)?;
        check_is_one_query(sql)?;
        let elsewhere = |error: Error| error.help("a saved view can use only the store's tables and views");
        store.on_warning(|_| {}).session()?.engine.query(sql, &[]).map(drop).map_err(elsewhere)?;
        let text = format!("{}\n", sql.trim().trim_end_matches(';'));
        let files = [(file.clone(), text)].into();
        store
            .changing(|update| check_free(&update).and_then(|()| update.keep_own_files(&files)))
            .map(|()| store.path().join(&file))
    }
}
