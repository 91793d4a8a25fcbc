//! The files in `sql/functions/`, as table functions of two runs, such as `compare('a', 'b')`.

use std::sync::{Arc, Mutex, PoisonError};

use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::{Result, internal_datafusion_err, plan_err};

use super::SqlFile;
use super::computed::{About, Computed, state_of};
use super::errors::external;
use crate::store::Store;

#[derive(Debug)]
pub(super) struct TableFunction {
    store: Store,
    file: SqlFile,
    /// The last call's plan. The functions call each other with the same runs many times over.
    planned: Mutex<Option<Arc<Computed>>>,
}

impl TableFunction {
    pub(super) fn new(store: Store, file: SqlFile) -> Self {
        Self { store, file, planned: Mutex::default() }
    }
}

impl TableFunctionImpl for TableFunction {
    fn call_with_args(&self, call: TableFunctionArgs) -> Result<Arc<dyn TableProvider>> {
        let arguments: Option<Vec<&str>> =
            call.exprs().iter().map(|argument| argument.as_literal()?.try_as_str()?).collect();
        let Some(&[base, candidate]) = arguments.as_deref() else {
            return plan_err!(
                "{0} takes two runs or selectors in single quotes, as in {0}('previous', 'latest')",
                self.file.name
            );
        };
        let held = self.store.snapshot().map_err(external)?;
        let candidate = held.select(candidate).map_err(external)?;
        let runs = [held.select_base(base, &candidate).map_err(external)?, candidate];
        drop(held);
        let sql = self.file.with(&[("base", runs[0].as_str()), ("candidate", runs[1].as_str())]);
        let last = || self.planned.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(planned) = last().clone().filter(|planned| planned.get_table_definition() == Some(&sql)) {
            return Ok(planned);
        }

        let reads_earlier = self.file.directive("reads") == Some("earlier runs");
        let about = if reads_earlier { About::PairAndEarlier(runs) } else { About::Pair(runs) };
        let session = state_of(call.session())?;
        // Planning is asynchronous only in its signature: our catalog never waits.
        let planned = futures::FutureExt::now_or_never(Computed::new(session, self.store.clone(), None, sql, about));
        let planned = planned.ok_or_else(|| internal_datafusion_err!("planning {} had to wait", self.file.name))??;
        Ok(Arc::clone(last().insert(Arc::new(planned))) as _)
    }
}
