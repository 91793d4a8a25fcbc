//! What all sessions on a store share: the library, the threads and the memory limit.

use std::sync::Arc;

use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::memo::Memo;
use super::scope::{FEW_RUNS, Scope};
use super::session::Sessions;
use super::settings::Settings;
use super::{Engine, Library, SqlFile};
use crate::error::{Error, Result};
use crate::parallel::Runtime;
use crate::progress::Progress;
use crate::store::{RunId, Snapshot, Store};

/// All the runs of a small store, and none of a large one.
fn few_runs(store: &Snapshot) -> Result<Vec<&RunId>> {
    store.run_ids().map(|all| if all.clone().count() <= FEW_RUNS { all.collect() } else { Vec::new() })
}

/// One per core, while each has room to sort in. With less, whether a sort can spill depends on
/// which partition asks for memory first.
fn partitions(memory_bytes: usize) -> usize {
    const LEAST_BYTES: usize = 128 << 20;
    std::thread::available_parallelism().map_or(1, usize::from).min(memory_bytes / LEAST_BYTES).max(1)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Options {
    pub(crate) settings: Vec<(String, String)>,
    /// Past this, sorts and aggregates spill to disk.
    pub(crate) memory_bytes: usize,
    /// Where days begin, if not in UTC.
    pub(crate) time_zone: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { settings: Vec::new(), memory_bytes: 2 << 30, time_zone: None }
    }
}

/// The means to give each thread, client or request a session of its own.
#[derive(Clone)]
pub(crate) struct Engines {
    pub(super) sessions: Sessions,
    pub(crate) runtime: Arc<Runtime>,
    pub(super) progress: Arc<Progress>,
    pub(crate) cluster: Option<Arc<dyn Cluster>>,
}

impl Engines {
    pub(crate) fn new(store: &Store, options: &Options, progress: &Arc<Progress>) -> Result<Self> {
        let environment = RuntimeEnvBuilder::new().with_memory_limit(options.memory_bytes, 1.0).build_arc();
        let sessions = Sessions {
            store: store.clone(),
            library: Arc::new(Library::of(store)),
            settings: Settings::with(&options.settings)?,
            empty_tables: Vec::new(),
            partitions: partitions(options.memory_bytes),
            time_zone: options.time_zone.clone(),
            environment: environment.map_err(|cause| cannot_start(&cause))?,
        };
        let runtime = Arc::new(Runtime::new(None)?);
        let mut engines = Self { sessions, runtime, progress: Arc::clone(progress), cluster: None };

        // Listing the catalog plans every view, so one of the user's that cannot be planned must go.
        if engines.library().views.iter().any(SqlFile::is_the_users) {
            let (engine, mut sound) = (engines.clone().start()?, engines.library().clone());
            for view in engine.library().views.iter().filter(|view| view.is_the_users()) {
                if let Err(cause) = engine.wait_for(engine.context.table_provider(view.name), &view.with(&[])) {
                    sound.leave_out(view, cause);
                }
            }
            engines.sessions.library = Arc::new(sound);
        }
        Ok(engines)
    }

    pub(crate) fn library(&self) -> &Library {
        &self.sessions.library
    }

    pub(crate) fn store(&self) -> &Store {
        &self.sessions.store
    }

    /// The same, with every query reading this snapshot for as long as it lasts.
    pub(crate) fn on(&self, held: &Snapshot) -> Self {
        Self { sessions: Sessions { store: Store::clone(held), ..self.sessions.clone() }, ..self.clone() }
    }

    /// Holds the store still for several queries, which must change no setting. They show one
    /// state of it, and a view that is computed once is computed once for them all. If `about` names
    /// runs, they must ask about no others.
    pub(crate) fn together<T>(&self, about: &[&RunId], queries: impl FnOnce(Engine) -> Result<T>) -> Result<T> {
        let held = self.store().snapshot()?;
        let mut narrowed = self.on(&held);
        let runs = if about.is_empty() { few_runs(&held)? } else { about.to_vec() };
        if (1..=FEW_RUNS).contains(&runs.len()) {
            narrowed.sessions.empty_tables = Scope::new(&held, runs)?.empty_tables(&held);
        }
        queries(Engine { memo: Some(Memo::new(&held)), ..narrowed.start()? })
    }

    pub(crate) fn start(self) -> Result<Engine> {
        let context = self.sessions.start().map_err(|cause| cannot_start(&cause))?;
        Ok(Engine { engines: self, context, memo: None })
    }
}

fn cannot_start(cause: &dyn std::error::Error) -> Error {
    Error::new("cannot start the query engine").found(cause.to_string())
}
