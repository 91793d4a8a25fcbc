//! The views, reports and devices that users keep in a store.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::{Store, Update};
use crate::error::{FileContext, Result};

const DEVICES: &str = "devices.csv";
const FOLDERS: [&str; 2] = ["sql/views/", "sql/reports/"];

/// A path from the store's folder, with forward slashes.
pub(super) fn is_own_file(name: &str) -> bool {
    let stem = FOLDERS.iter().find_map(|folder| name.strip_prefix(folder)?.strip_suffix(".sql"));
    name == DEVICES || stem.is_some_and(|stem| stem.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

impl Store {
    fn own_folder(&self) -> PathBuf {
        self.view().map_or_else(|| self.root.clone(), |view| view.own_folder())
    }

    pub(crate) fn sql_folder(&self) -> PathBuf {
        self.own_folder().join("sql")
    }

    /// The user's own rows of the view `devices`.
    pub(crate) fn devices_file(&self) -> PathBuf {
        self.own_folder().join(DEVICES)
    }

    /// The text of each, by its name.
    pub(crate) fn own_files(&self) -> Result<BTreeMap<String, String>> {
        let root = self.own_folder();
        let listed = |folder: &'static str| {
            fs::read_dir(root.join(folder))
                .into_iter()
                .flatten()
                .flatten()
                .map(move |it| format!("{folder}{}", it.file_name().display()))
        };
        let names = FOLDERS
            .into_iter()
            .flat_map(listed)
            .chain([DEVICES.to_owned()])
            .filter(|name| is_own_file(name) && root.join(name).is_file());
        let read = |name: String| {
            let path = root.join(&name);
            Ok((name, encoding_rs::UTF_8.decode(&fs::read(&path).or_cannot("read", &path)?).0.into_owned()))
        };
        names.map(read).collect()
    }
}

impl Update {
    /// In place of any that have these names. An empty one removes its namesake.
    pub(crate) fn keep_own_files(self, files: &BTreeMap<String, String>) -> Result<()> {
        if let Some(view) = self.view() {
            return view.keep_own_files(files);
        }
        files.iter().try_for_each(|(name, text)| {
            let path = self.root.join(name);
            if text.trim().is_empty() {
                return if path.exists() { fs::remove_file(&path).or_cannot("remove", &path) } else { Ok(()) };
            }
            fs::create_dir_all(path.parent().unwrap_or(&self.root))
                .and_then(|()| fs::write(&path, text))
                .or_cannot("write", &path)
        })
    }
}
