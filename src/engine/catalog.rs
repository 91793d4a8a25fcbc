//! The names that a query can use. Planning a view takes milliseconds, so each is planned only
//! when a query names it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use datafusion::catalog::{MemorySchemaProvider, SchemaProvider, TableProvider};
use datafusion::common::{Result, internal_datafusion_err, plan_err};
use datafusion::datasource::{TableType, ViewTable};
use datafusion::execution::SessionState;

use super::computed::Computed;
use super::library::{self, relations};
use super::table::StoreTable;
use crate::schema::Table;
use crate::store::Store;

/// The session owns the schema, so the schema may hold it only weakly.
pub(super) type SessionSource = Box<dyn Fn() -> Option<SessionState> + Send + Sync>;

pub(super) struct StoreSchema {
    store: Store,
    session: SessionSource,
    planned: Mutex<HashMap<&'static str, Arc<dyn TableProvider>>>,
    /// What `CREATE VIEW` and `CREATE TABLE` make. It lasts for the session.
    temporary: MemorySchemaProvider,
}

impl StoreSchema {
    pub(super) fn new(store: Store, session: SessionSource) -> Self {
        Self { store, session, planned: Mutex::default(), temporary: MemorySchemaProvider::new() }
    }

    fn planned(&self) -> MutexGuard<'_, HashMap<&'static str, Arc<dyn TableProvider>>> {
        self.planned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_built_in(name: &str) -> bool {
    Table::named(name).is_some() || library::view(name).is_some()
}

#[async_trait]
impl SchemaProvider for StoreSchema {
    fn table_names(&self) -> Vec<String> {
        relations()
            .iter()
            .filter(|relation| is_built_in(relation.name))
            .map(|relation| relation.name.to_owned())
            .chain(self.temporary.table_names())
            .collect()
    }

    async fn table(&self, name: &str) -> Result<Option<Arc<dyn TableProvider>>> {
        if let Some(table) = Table::named(name) {
            return Ok(Some(Arc::new(StoreTable::new(self.store.clone(), table))));
        }
        let Some(view) = library::view(name) else {
            return self.temporary.table(name).await;
        };
        if let Some(planned) = self.planned().get(name) {
            return Ok(Some(Arc::clone(planned)));
        }
        let session = (self.session)().ok_or_else(|| internal_datafusion_err!("the session has ended"))?;
        let sql = view.with(&[]);

        let planned: Arc<dyn TableProvider> = if view.directive("compute") == Some("once") {
            Arc::new(Computed::plan(&session, self.store.clone(), sql, Vec::new()).await?)
        } else {
            Arc::new(ViewTable::new(session.create_logical_plan(&sql).await?, Some(sql)))
        };
        self.planned().insert(view.name, Arc::clone(&planned));
        Ok(Some(planned))
    }

    async fn table_type(&self, name: &str) -> Result<Option<TableType>> {
        if library::view(name).is_some() {
            return Ok(Some(TableType::View));
        }
        Ok(self.table(name).await?.map(|table| table.table_type()))
    }

    fn register_table(&self, name: String, table: Arc<dyn TableProvider>) -> Result<Option<Arc<dyn TableProvider>>> {
        if is_built_in(&name) {
            return plan_err!("{name} is built in; choose another name");
        }
        self.temporary.register_table(name, table)
    }

    fn deregister_table(&self, name: &str) -> Result<Option<Arc<dyn TableProvider>>> {
        if is_built_in(name) {
            return plan_err!("{name} is built in; `vaisql rm` removes runs");
        }
        self.temporary.deregister_table(name)
    }

    fn table_exist(&self, name: &str) -> bool {
        is_built_in(name) || self.temporary.table_exist(name)
    }
}

impl fmt::Debug for StoreSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoreSchema").field("store", &self.store).finish_non_exhaustive()
    }
}
