//! A query's rows for some runs, stored so that the next command need not even plan it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use datafusion::prelude::SessionConfig;
use xxhash_rust::xxh3::xxh3_128;

use super::rows::Kept;
use super::scope::Scope;
use super::settings::Settings;
use crate::store::{RunId, Shelf, Snapshot};

/// More is not worth its room.
const MOST_BYTES: usize = 64 << 20;

/// What all of a session's rows depend on, beside their runs and the settings.
#[derive(Debug)]
pub(super) struct Terms {
    fixed: String,
    are_void: AtomicBool,
}

pub(super) struct Summary(Shelf);

impl Terms {
    pub(super) fn new(time_zone: Option<&str>, empty_tables: &[&str], own_devices: u64) -> Arc<Self> {
        let fixed = format!("{} {time_zone:?} {empty_tables:?} {own_devices}", env!("VAISQL_BUILD"));
        Arc::new(Self { fixed, are_void: AtomicBool::new(false) })
    }

    /// Once one of DataFusion's own options has been set, the same SQL may mean something else.
    pub(super) fn void(config: &SessionConfig) {
        config.get_extension::<Self>().iter().for_each(|terms| terms.are_void.store(true, Ordering::Relaxed));
    }

    fn of(config: &SessionConfig) -> Option<Arc<Self>> {
        config.get_extension::<Self>().filter(|terms| !terms.are_void.load(Ordering::Relaxed))
    }
}

impl Summary {
    /// `query` is the name or the text of one of our own queries.
    pub(super) fn of_rows(held: &Snapshot, config: &SessionConfig, query: &str, scope: &Scope) -> Option<Self> {
        let mut terms = format!("{} {:?}", Terms::of(config)?.fixed, config.options().extensions.get::<Settings>()?);
        terms.extend(scope.runs.iter().map(RunId::as_str).flat_map(|run| ["/", run]));
        held.shelf(query, xxh3_128(terms.as_bytes()), &scope.with_members).map(Self)
    }

    /// It has no rows, and is the same for all runs.
    pub(super) fn of_columns(held: &Snapshot, config: &SessionConfig, view: &str) -> Option<Self> {
        let terms = Terms::of(config)?;
        let (_, without_the_build) = terms.fixed.split_once(' ')?;
        held.shelf(&format!("{view} {without_the_build}"), xxh3_128(terms.fixed.as_bytes()), &[]).map(Self)
    }

    pub(super) fn read(&self) -> Option<Kept> {
        let bytes = self.0.take()?;
        let reader = StreamReader::try_new(bytes.as_slice(), None).ok()?;
        Some(Kept { schema: reader.schema(), batches: reader.collect::<Result<_, _>>().ok()? })
    }

    pub(super) fn write(&self, rows: &Kept) {
        let encoded = || {
            let mut writer = StreamWriter::try_new(Vec::new(), &rows.schema).ok()?;
            for batch in &rows.batches {
                writer.write(batch).ok().filter(|()| writer.get_ref().len() <= MOST_BYTES)?;
            }
            writer.into_inner().ok()
        };
        encoded().and_then(|bytes| self.0.put(&bytes));
    }
}
