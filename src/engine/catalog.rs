//! The names that a query can use. Planning a view takes milliseconds, so each is planned only
//! when a query names it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use datafusion::catalog::{MemorySchemaProvider, SchemaProvider, TableProvider};
use datafusion::common::{Result, internal_datafusion_err, plan_err};
use datafusion::datasource::{MemTable, TableType, ViewTable, provider_as_source};
use datafusion::execution::SessionState;
use datafusion::logical_expr::LogicalPlanBuilder;

use super::computed::{About, Computed};
use super::errors::external;
use super::execution_sums::{self, ExecutionSums};
use super::library::{DESCRIPTIONS, Library};
use super::script::parse_one;
use super::table::StoreTable;
use super::{SqlFile, gathered, sql_file};
use crate::store::{Store, table_named};

/// The session owns the schema, so the schema may hold it only weakly.
pub(super) type SessionSource = Box<dyn Fn() -> Option<SessionState> + Send + Sync>;

type Planned = HashMap<&'static str, Arc<dyn TableProvider>>;

tokio::task_local! {
    /// The views that this query is in the middle of planning. Another thread's query has its own.
    static WITHIN: Vec<&'static str>;
}

pub(super) struct StoreSchema {
    store: Store,
    library: Arc<Library>,
    empty_tables: Vec<&'static str>,
    time_zone: Option<String>,
    session: SessionSource,
    planned: Mutex<Planned>,
    /// What `CREATE VIEW` and `CREATE TABLE` make. It lasts for the session.
    temporary: MemorySchemaProvider,
}

impl StoreSchema {
    pub(super) fn new(
        store: Store,
        library: Arc<Library>,
        empty_tables: Vec<&'static str>,
        time_zone: Option<String>,
        session: SessionSource,
    ) -> Self {
        Self {
            store,
            library,
            empty_tables,
            time_zone,
            session,
            planned: Mutex::default(),
            temporary: MemorySchemaProvider::new(),
        }
    }

    async fn plan(&self, view: &SqlFile) -> Result<Arc<dyn TableProvider>> {
        let (session, sql) = (
            (self.session)().ok_or_else(|| internal_datafusion_err!("the session has ended"))?,
            view.without(&self.empty_tables),
        );
        if view.name == execution_sums::NAME {
            return Ok(Arc::new(ExecutionSums::new(self.store.clone(), sql)));
        }
        let about = match (view.directive("compute"), view.directive("among")) {
            _ if view.name.contains('/') => About::EachRun,
            (Some("once"), None) => About::EachRun,
            (Some("once"), Some(runs)) => About::EachRunOf(runs),
            (Some("once per model"), _) => About::EachModel,
            _ => {
                let plan = session.statement_to_plan(parse_one(&sql).map_err(external)?).await?;
                return Ok(Arc::new(ViewTable::new(plan, Some(sql))));
            }
        };
        // A user's view can change, and may ask what time it is.
        let name = (!view.is_the_users()).then_some(view.name);
        Ok(Arc::new(Computed::new(&session, self.store.clone(), name, sql, about).await?))
    }

    fn planned(&self) -> MutexGuard<'_, Planned> {
        self.planned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl SchemaProvider for StoreSchema {
    fn table_names(&self) -> Vec<String> {
        let names =
            self.library.relations().into_iter().map(|relation| relation.name).filter(|name| self.library.has(name));
        names.map(str::to_owned).chain(self.temporary.table_names()).collect()
    }

    async fn table(&self, name: &str) -> Result<Option<Arc<dyn TableProvider>>> {
        if let Some(table) = table_named(name) {
            return Ok(Some(gathered::if_small(StoreTable::new(self.store.clone(), table, self.time_zone.as_deref()))));
        }
        if name == DESCRIPTIONS {
            let rows = self.library.descriptions()?;
            let scan = LogicalPlanBuilder::scan(
                name,
                provider_as_source(Arc::new(MemTable::try_new(rows.schema(), vec![vec![rows]])?)),
                None,
            )?;
            return Ok(Some(Arc::new(ViewTable::new(scan.build()?, None))));
        }
        let finding = name.starts_with("findings/").then(|| sql_file::at(name)).flatten();
        let Some(view) = self.library.view(name).or(finding.as_ref()) else {
            return self.temporary.table(name).await;
        };
        if let Some(planned) = self.planned().get(name) {
            return Ok(Some(Arc::clone(planned)));
        }
        let mut within = WITHIN.try_with(Vec::clone).unwrap_or_default();
        if within.contains(&view.name) {
            return plan_err!("{name} is built on itself");
        }
        within.push(view.name);
        let planned = WITHIN.scope(within, self.plan(view)).await?;
        Ok(Some(Arc::clone(self.planned().entry(view.name).or_insert(planned))))
    }

    async fn table_type(&self, name: &str) -> Result<Option<TableType>> {
        if self.library.view(name).is_some() {
            return Ok(Some(TableType::View));
        }
        Ok(self.table(name).await?.map(|table| table.table_type()))
    }

    fn register_table(&self, name: String, table: Arc<dyn TableProvider>) -> Result<Option<Arc<dyn TableProvider>>> {
        if self.library.has(&name) {
            return plan_err!("{name} is built in; choose another name");
        }
        self.temporary.register_table(name, table)
    }

    fn deregister_table(&self, name: &str) -> Result<Option<Arc<dyn TableProvider>>> {
        if self.library.has(name) {
            return plan_err!("{name} is built in; `vaisql rm` removes runs");
        }
        self.temporary.deregister_table(name)
    }

    fn table_exist(&self, name: &str) -> bool {
        self.library.has(name) || self.temporary.table_exist(name)
    }
}

impl fmt::Debug for StoreSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoreSchema").field("store", &self.store).finish_non_exhaustive()
    }
}
