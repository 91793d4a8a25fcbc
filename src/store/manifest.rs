//! The store's format version.

use std::fs;

use serde::{Deserialize, Serialize};

use super::{MANIFEST, Store};
use crate::error::{Error, FileContext, Result};

/// Version 1 had a file for every run in every table, and would take a run without one for damaged.
const FORMAT_VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u64,
}

impl Store {
    pub(super) fn write_manifest(&self) -> Result<()> {
        self.write_whole(MANIFEST, &Manifest { format_version: FORMAT_VERSION })
    }

    /// Every earlier store is a sound one of this version too, so only its number changes, with its first change.
    pub(super) fn raise_version(&self) -> Result<()> {
        let is_current = self.version()? == FORMAT_VERSION;
        if is_current { Ok(()) } else { self.write_manifest() }
    }

    pub(super) fn version(&self) -> Result<u64> {
        let path = self.root.join(MANIFEST);
        let text = fs::read_to_string(&path).or_cannot("read", &path)?;
        let Manifest { format_version } =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
                Error::new(format!("{} is damaged", path.display()))
                    .found(cause.to_string())
                    .help(format!("restore it; this release writes {{\"format_version\":{FORMAT_VERSION}}}"))
            })?;
        if format_version > FORMAT_VERSION {
            return Err(Error::new(format!("the store {} was written by a newer vaisql", self.root.display()))
                .found(format!("its format version is {format_version}, and this release reads up to {FORMAT_VERSION}"))
                .help("upgrade vaisql, or give --store another folder"));
        }
        Ok(format_version)
    }
}
