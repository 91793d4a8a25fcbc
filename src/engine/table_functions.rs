//! The files in `sql/functions/`, as table functions of two runs, such as `compare('a', 'b')`.

use std::sync::Arc;

use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::{Result, internal_datafusion_err, plan_err};

use super::SqlFile;
use super::computed::Computed;
use super::errors::external;
use crate::store::Store;

#[derive(Debug)]
pub(super) struct TableFunction {
    pub(super) store: Store,
    pub(super) file: SqlFile,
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
        let select = |selector| self.store.snapshot().and_then(|store| store.select(selector)).map_err(external);
        let runs = vec![select(base)?, select(candidate)?];
        let sql = self.file.with(&[("base", runs[0].as_str()), ("candidate", runs[1].as_str())]);

        let session = super::session::state_of(call.session())?;
        // Planning is asynchronous only in its signature: our catalog never waits.
        let planned = futures::FutureExt::now_or_never(Computed::plan(session, self.store.clone(), sql, runs));
        Ok(Arc::new(planned.ok_or_else(|| internal_datafusion_err!("planning {} had to wait", self.file.name))??))
    }
}
