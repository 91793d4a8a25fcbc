//! One table of the store, as DataFusion scans it.
//!
//! DataFusion's own listing table would cache the folder, infer the schema and open every file.
//! This one asks for the runs at each scan, so an open shell sees new runs, and since a file is
//! named after its run, a query about one run opens only that run's files.

use std::sync::Arc;

use arrow::datatypes::{DataType, FieldRef, Schema, SchemaRef};
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::{Result, ToDFSchema};
use datafusion::datasource::TableType;
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::object_store::ObjectStoreUrl;
use datafusion::datasource::physical_plan::{FileGroup, FileScanConfigBuilder, ParquetSource};
use datafusion::datasource::source::DataSourceExec;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator, TableProviderFilterPushDown};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::empty::EmptyExec;

use super::memo::Memo;
use super::reader::Readers;
use super::scope::Scope;
use crate::error;
use crate::store::tables::MemberRow;
use crate::store::{RunId, Store};
use crate::table::{Row, Table};

#[derive(Debug)]
pub(super) struct StoreTable {
    pub(super) store: Store,
    pub(super) table: &'static Table,
    schema: SchemaRef,
}

impl StoreTable {
    /// Dates and hours are those of the zone that a column's type names.
    pub(super) fn new(store: Store, table: &'static Table, time_zone: Option<&str>) -> Self {
        let in_zone = |field: &FieldRef| match (field.data_type(), time_zone) {
            (DataType::Timestamp(unit, _), Some(zone)) => {
                Arc::new(field.as_ref().clone().with_data_type(DataType::Timestamp(*unit, Some(zone.into()))))
            }
            _ => Arc::clone(field),
        };
        let schema = Schema::new(Vec::from_iter(table.arrow_schema().fields().iter().map(in_zone)));
        Self { store, table, schema: Arc::new(schema) }
    }

    /// The runs whose files a scan reads.
    pub(super) fn runs(&self, session: &dyn Session, filters: &[Expr]) -> error::Result<Vec<RunId>> {
        let names = Vec::from_iter(filters.iter().filter_map(wanted_run));
        let is_wanted = |run: &&RunId| names.iter().all(|name| *name == run.as_str());
        if let Some(scope) = session.config().get_extension::<Scope>() {
            // Views start from this table, so they leave out a merged run's members as runs.
            let runs = if self.table.name == MemberRow::TABLE.name { &scope.runs } else { &scope.with_members };
            return Ok(runs.iter().filter(is_wanted).cloned().collect());
        }
        let held =
            Memo::lent_to(session.config()).map_or_else(|| self.store.snapshot(), |memo| Ok(memo.held.clone()))?;
        let mut runs = Vec::from_iter(
            if names.is_empty() { held.in_full()? } else { &held }.run_ids()?.filter(is_wanted).cloned(),
        );
        runs.sort();
        Ok(runs)
    }

    /// The state that the query holds.
    pub(super) fn store_for(&self, session: &dyn Session) -> Store {
        Memo::lent_to(session.config()).map_or_else(|| self.store.clone(), |memo| Store::clone(&memo.held))
    }

    fn files(&self, session: &dyn Session, filters: &[Expr]) -> error::Result<Vec<PartitionedFile>> {
        let (store, runs) = (self.store_for(session), self.runs(session, filters)?);
        store.prefetch(&runs)?;
        let describe = |run: RunId| {
            let path = format!("{}/{run}.parquet", self.table.name);
            Ok(store.size_of(self.table, &run)?.map(|size| PartitionedFile::new(path, size).with_extension(run)))
        };
        runs.into_iter().filter_map(|run| describe(run).transpose()).collect()
    }
}

/// The text in a filter of the form `column = 'text'`.
pub(super) fn wanted<'a>(filter: &'a Expr, column: &str) -> Option<&'a str> {
    let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = filter else { return None };
    left.try_as_col().filter(|own| own.name == column)?;
    right.as_literal()?.try_as_str()?
}

fn wanted_run(filter: &Expr) -> Option<&str> {
    wanted(filter, "run_id")
}

#[async_trait]
impl TableProvider for StoreTable {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        use TableProviderFilterPushDown::{Exact, Inexact};
        Ok(filters.iter().map(|filter| if wanted_run(filter).is_some() { Exact } else { Inexact }).collect())
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let files = self.files(session, filters).map_err(super::errors::external)?;
        if files.is_empty() {
            return Ok(Arc::new(EmptyExec::new(datafusion::common::project_schema(&self.schema, projection)?)));
        }
        let readers = Readers { store: self.store_for(session), table: self.table };
        let mut source = ParquetSource::new(self.schema()).with_parquet_file_reader_factory(Arc::new(readers));
        if let Some(filter) = filters.iter().filter(|filter| wanted_run(filter).is_none()).cloned().reduce(Expr::and) {
            source = source.with_predicate(session.create_physical_expr(filter, &self.schema().to_dfschema()?)?);
        }
        let config = FileScanConfigBuilder::new(ObjectStoreUrl::local_filesystem(), Arc::new(source))
            .with_file_groups(FileGroup::new(files).split_files(session.config().target_partitions()))
            .with_projection_indices(projection.cloned())?
            .with_limit(limit);
        Ok(DataSourceExec::from_data_source(config.build()))
    }
}
