//! The front door. The command line, the shell, the servers and other programs all come through here.
//! What is `pub` is the library's interface; the rest of the crate is free to change.

#[cfg(feature = "cli")]
pub(crate) mod bench;
mod compare;
mod device;
pub(crate) mod export;
mod ingest;
mod own_views;
mod parameter;
mod profile;
mod report;
mod runs;
mod session;
mod side;
mod summary;
#[cfg(test)]
mod tests;
mod transfer;

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

pub use compare::{By, CompareOptions, Comparison, Gate, GateOutcome};
pub use ingest::{IngestOptions, Ingested, MergeOptions};
pub use parameter::Parameter;
pub use profile::{ProfileOptions, Provider};
pub use report::{Report, ReportOptions};
pub(crate) use runs::{Checked, Removal};
pub use session::{Batches, Session};
pub use transfer::Transferred;

// The types and plain functions that a front end needs beside the operations.
pub(crate) use crate::engine::cluster::Cluster;
pub(crate) use crate::engine::{
    CATALOG, Engines, Options as QueryOptions, Relation, Rows, check_setting, is_blank, is_complete, parse_one, quote,
    tokens,
};
pub(crate) use crate::ingest::collect;
pub(crate) use crate::readers::TraceOptions;
pub(crate) use crate::readers::amd::parse::aie_events;
pub(crate) use crate::store::{RunId, is_tag_key};

use crate::error::{Error, Result};
use crate::parallel;
use crate::progress::Progress;
use crate::store::{self, Snapshot};

/// Parquet tables, in a folder or at `s3://BUCKET/PREFIX`.
///
/// Any number of threads and processes may use one store at once. Every method blocks, and each
/// operation sees one state of the store. Wherever one takes a run, it also takes `latest`, `previous`, or
/// pairs such as `model=resnet,baseline=yes`.
#[derive(Clone)]
pub struct Store {
    store: store::Store,
    pub(crate) options: QueryOptions,
    pub(crate) cluster: Option<Arc<dyn Cluster>>,
    progress: Arc<Progress>,
    warn: Arc<dyn Fn(&Error) + Send + Sync>,
}

impl Store {
    /// Opens a store. A folder that does not exist is an empty one, and the first ingest makes it.
    ///
    /// # Errors
    /// If the folder holds other files, or a store of a newer format; or if a bucket cannot be read with the AWS variables that are set.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let store = store::Store::open(folder.as_ref())?;
        Ok(Self {
            store,
            options: QueryOptions::default(),
            cluster: None,
            progress: Arc::default(),
            warn: Arc::new(|_| {}),
        })
    }

    /// The same store, with another value for a threshold that the views use, such as `outlier_pct`.
    ///
    /// # Errors
    /// If there is no such setting, or the value is out of its range.
    pub fn with_setting(&self, name: &str, value: impl Display) -> Result<Self> {
        let (mut changed, value) = (self.clone(), value.to_string());
        check_setting(name, &value)?;
        changed.options.settings.push((name.to_owned(), value));
        Ok(changed)
    }

    /// The same store, whose queries spill to disk past this much memory. The default is 2 GiB.
    #[must_use]
    pub fn with_memory_limit(&self, bytes: usize) -> Self {
        Self { options: QueryOptions { memory_bytes: bytes, ..self.options.clone() }, ..self.clone() }
    }

    /// The same store, whose operations another thread can follow and cancel.
    #[must_use]
    pub fn watched_by(&self, progress: &Arc<Progress>) -> Self {
        Self { progress: Arc::clone(progress), ..self.clone() }
    }

    /// The same store, which tells of faults that stop nothing, such as a damaged run that a report left out.
    #[must_use]
    pub fn on_warning(&self, warn: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        Self { warn: Arc::new(warn), ..self.clone() }
    }

    /// The folder or the address, as it was given.
    pub fn path(&self) -> &Path {
        self.store.place()
    }

    pub(crate) fn exists(&self) -> bool {
        self.store.exists()
    }

    /// Another folder, with these settings.
    pub(crate) fn at(&self, folder: &Path) -> Result<Self> {
        Ok(Self { store: store::Store::open(folder)?, ..self.clone() })
    }

    pub(crate) fn engines(&self) -> Result<Engines> {
        let mut engines = Engines::new(&self.store, &self.options, &self.progress)?;
        engines.cluster.clone_from(&self.cluster);
        engines.library().problems.iter().for_each(&*self.warn);
        Ok(engines)
    }

    /// Does one operation on one snapshot. It gets a thread of its own: planning needs a deep stack, and
    /// the caller's thread may belong to another async runtime.
    fn reading<T: Send>(&self, work: impl FnOnce(&Snapshot, &Engines) -> Result<T> + Send) -> Result<T> {
        parallel::with_deep_stack(|| {
            let (engines, held) = (self.engines()?, self.store.snapshot()?);
            work(&held, &engines.on(&held))
        })
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.path()).finish()
    }
}

fn check_tags(tags: &[(String, String)]) -> Result<()> {
    tags.iter().find(|(key, _)| !is_tag_key(key)).map_or(Ok(()), |(key, _)| {
        Err(Error::new(format!("`{key}` cannot be the key of a tag"))
            .help("give a key with no comma or equals sign, and no space at its ends"))
    })
}

impl Error {
    /// The error as the command line shows it: with its place in the SQL, the evidence and the remedy.
    pub fn in_full(&self) -> String {
        crate::render::problem(self, anstyle::Style::new(), None).trim_end().to_owned()
    }
}
