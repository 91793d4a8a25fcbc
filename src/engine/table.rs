//! One table of the store, as DataFusion scans it.
//!
//! DataFusion's own listing table would cache the folder, infer the schema and open every file.
//! This one lists the folder at each scan, so an open shell sees new runs, and since a file is
//! named after its run, a query about one run opens only that run's files.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::{Result, ToDFSchema};
use datafusion::datasource::TableType;
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::object_store::ObjectStoreUrl;
use datafusion::datasource::physical_plan::{FileGroup, FileScanConfigBuilder, ParquetSource};
use datafusion::datasource::source::DataSourceExec;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator, TableProviderFilterPushDown};
use datafusion::object_store::ObjectMeta;
use datafusion::object_store::path::Path;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::empty::EmptyExec;
use datafusion::prelude::SessionConfig;

use crate::error::{self, FileContext};
use crate::schema::{MemberRow, Row, TABLES, Table};
use crate::store::{RunId, Snapshot, Store};

/// With less to read, spreading a query over the cores or polishing its plan costs more than it saves.
const SMALL_BYTES: u64 = 1 << 20;

/// The runs that one query is about.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    runs: Vec<RunId>,
    with_members: Vec<RunId>,
    is_small: bool,
}

impl Scope {
    pub(super) fn new(snapshot: &Snapshot, runs: &[&RunId]) -> error::Result<Self> {
        let mut runs: Vec<RunId> = runs.iter().copied().cloned().collect();
        let mut with_members = runs.clone();
        for run in &runs {
            with_members.extend(snapshot.members(run)?);
        }
        for list in [&mut runs, &mut with_members] {
            list.sort();
            list.dedup();
        }
        let size = |table, run| snapshot.table_file(table, run).metadata().map_or(0, |file| file.len());
        let bytes: u64 = with_members.iter().flat_map(|run| TABLES.iter().map(move |table| size(table, run))).sum();
        Ok(Self { runs, with_members, is_small: bytes < SMALL_BYTES })
    }

    pub(super) fn apply_to(self, config: &mut SessionConfig) {
        if self.is_small {
            config.options_mut().execution.target_partitions = 1;
            config.options_mut().optimizer.max_passes = 1;
        }
        config.set_extension(Arc::new(self));
    }
}

#[derive(Debug)]
pub(super) struct StoreTable {
    store: Store,
    table: &'static Table,
    schema: SchemaRef,
}

impl StoreTable {
    pub(super) fn new(store: Store, table: &'static Table) -> Self {
        Self { store, table, schema: table.arrow_schema() }
    }

    fn files(&self, scope: Option<&Scope>, filters: &[Expr]) -> error::Result<Vec<PartitionedFile>> {
        let mut runs = match scope {
            // Views start from this table, so they leave out a merged run's members as runs.
            Some(scope) if self.table.name == MemberRow::TABLE.name => scope.runs.clone(),
            Some(scope) => scope.with_members.clone(),
            None => self.store.runs_in(self.table)?,
        };
        runs.retain(|run| filters.iter().filter_map(wanted_run).all(|wanted| wanted == run.as_str()));
        let paths = runs.iter().map(|run| self.store.table_file(self.table, run));
        // A run from an earlier release has no file in a table that came later.
        paths.filter(|path| path.exists()).map(|path| describe(&path).or_cannot("read", &path)).collect()
    }
}

fn describe(path: &std::path::Path) -> std::io::Result<PartitionedFile> {
    let metadata = path.metadata()?;
    let location = Path::from_filesystem_path(path).map_err(std::io::Error::other)?;
    let (last_modified, size) = (metadata.modified()?.into(), metadata.len());
    Ok(PartitionedFile::new_from_meta(ObjectMeta { location, last_modified, size, e_tag: None, version: None }))
}

/// The name in a filter of the form `run_id = 'name'`.
pub(super) fn wanted_run(filter: &Expr) -> Option<&str> {
    let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = filter else { return None };
    left.try_as_col().filter(|column| column.name == "run_id")?;
    right.as_literal()?.try_as_str()?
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
        let scope = session.config().get_extension::<Scope>();
        let files = self.files(scope.as_deref(), filters).map_err(super::errors::external)?;
        if files.is_empty() {
            return Ok(Arc::new(EmptyExec::new(datafusion::common::project_schema(&self.schema, projection)?)));
        }
        let mut source = ParquetSource::new(self.schema());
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
