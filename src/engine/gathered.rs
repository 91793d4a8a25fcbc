//! The small tables that say what the runs are. Over many runs they are read from summaries, since
//! opening ten thousand files takes seconds.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::Result;
use datafusion::datasource::TableType;
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown};
use datafusion::physical_plan::ExecutionPlan;

use super::computed::{About, Computed};
use super::errors::external;
use super::scope::{FEW_RUNS, Scope};
use super::table::StoreTable;
use crate::model::tables::TimelineRow;
use crate::store::tables::{MemberRow, PropertyRow, RunRow};
use crate::table::Row;

#[derive(Debug)]
struct Gathered {
    files: StoreTable,
    summaries: Computed,
}

pub(super) fn if_small(files: StoreTable) -> Arc<dyn TableProvider> {
    let (name, small) = (files.table.name, [RunRow::TABLE, MemberRow::TABLE, PropertyRow::TABLE, TimelineRow::TABLE]);
    if small.iter().all(|table| table.name != name) {
        return Arc::new(files);
    }
    let sql = format!("SELECT * FROM {name}");
    let summaries = Computed::with_columns(files.store.clone(), Some(name), sql, About::EachRun, files.schema());
    Arc::new(Gathered { files, summaries })
}

pub(super) fn files_of(provider: &dyn TableProvider) -> Option<&StoreTable> {
    provider.downcast_ref().or_else(|| provider.downcast_ref::<Gathered>().map(|it| &it.files))
}

#[async_trait]
impl TableProvider for Gathered {
    fn schema(&self) -> SchemaRef {
        self.files.schema()
    }

    fn table_type(&self) -> TableType {
        self.files.table_type()
    }

    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        self.files.supports_filters_pushdown(filters)
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let runs = self.files.runs(session, filters).map_err(external)?;
        if runs.len() <= FEW_RUNS || session.config().get_extension::<Scope>().is_some_and(|scope| scope.is_a_part) {
            return self.files.scan(session, projection, filters, limit).await;
        }
        let memo = self.summaries.memo(session)?;
        // A member's rows must come once, and not again with each run that holds it.
        let alone = |part: Scope| Scope { with_members: part.runs.clone(), ..part };
        let parts = Scope::in_parts(&memo.held, &runs).map_err(external)?.into_iter().map(alone).collect();
        self.summaries.scan_parts(session, &memo, parts, projection).await
    }
}
