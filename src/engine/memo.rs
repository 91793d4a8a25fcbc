//! What has been computed for one statement, or for several that see one state of the store.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use arrow::record_batch::RecordBatch;
use datafusion::common::{DataFusionError, Result};
use datafusion::prelude::SessionConfig;
use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, TryFutureExt};

use super::scope::Scope;
use crate::store::Snapshot;

pub(super) type Pending = BoxFuture<'static, Result<Vec<RecordBatch>>>;
pub(super) type Slot = Shared<BoxFuture<'static, Result<Vec<RecordBatch>, Arc<DataFusionError>>>>;

/// Dropping it stops the work in progress.
#[derive(Debug)]
pub(super) struct Memo {
    pub(super) held: Snapshot,
    slots: Mutex<HashMap<(String, Scope), Slot>>,
}

impl Memo {
    pub(super) fn new(held: &Snapshot) -> Arc<Self> {
        Arc::new(Self { held: held.clone(), slots: Mutex::default() })
    }

    /// The session holds it weakly, since the work that it keeps holds the session.
    pub(super) fn lend_to(self: &Arc<Self>, config: &mut SessionConfig) {
        config.set_extension(Arc::new(Arc::downgrade(self)));
    }

    pub(super) fn lent_to(config: &SessionConfig) -> Option<Arc<Self>> {
        config.get_extension::<Weak<Self>>()?.upgrade()
    }

    /// The rows of a query for these runs. `start` is called only the first time.
    pub(super) fn slot(&self, query: &str, scope: &Scope, start: impl FnOnce() -> Pending) -> Slot {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots
            .entry((query.to_owned(), scope.clone()))
            .or_insert_with(|| start().map_err(Arc::new).boxed().shared())
            .clone()
    }
}
