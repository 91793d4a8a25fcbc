//! How a DataFusion session over the store is set up.

use std::sync::Arc;

use datafusion::catalog::{CatalogProvider, MemoryCatalogProvider};
use datafusion::common::Result;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::context::SessionContext;
use datafusion::execution::runtime_env::RuntimeEnv;
use datafusion::prelude::SessionConfig;

use super::catalog::StoreSchema;
use super::library::Library;
use super::narrowing::physical_rules;
use super::settings::{self, Settings};
use super::summary::Terms;
use super::table_functions::TableFunction;
use crate::store::Store;

pub(crate) const CATALOG: &str = "vaisql";

/// What every session of one engine shares.
#[derive(Debug, Clone)]
pub(crate) struct Sessions {
    pub(super) store: Store,
    pub(super) library: Arc<Library>,
    pub(super) settings: Settings,
    /// Tables with no rows in the runs that the session will be asked about.
    pub(super) empty_tables: Vec<&'static str>,
    pub(super) partitions: usize,
    pub(super) time_zone: Option<String>,
    /// The memory limit, which holds for all sessions together.
    pub(super) environment: Arc<RuntimeEnv>,
}

impl Sessions {
    pub(super) fn start(&self) -> Result<SessionContext> {
        let mut config = SessionConfig::new()
            .with_target_partitions(self.partitions)
            .with_information_schema(true)
            .with_default_catalog_and_schema(CATALOG, "public")
            .with_create_default_catalog_and_schema(false)
            // DataFusion's two planners disagree on whether `x IS TRUE` can be NULL, and this check
            // would fail a sound query for it.
            .set_bool("datafusion.execution.skip_physical_aggregate_schema_check", true)
            // The store has no nested columns, and these rules take time.
            .set_bool("datafusion.optimizer.enable_leaf_expression_pushdown", false)
            // The store has one type of text, and so should results.
            .set_bool("datafusion.sql_parser.map_string_types_to_utf8view", false)
            .set_bool("datafusion.sql_parser.collect_spans", true)
            // `ORDER BY median_us DESC LIMIT 5` must give the slowest, and not five that were never measured.
            .set_str("datafusion.sql_parser.default_null_ordering", "nulls_last")
            .with_extension(Terms::new(self.time_zone.as_deref(), &self.empty_tables, self.library.own_devices))
            .with_option_extension(self.settings.clone());
        // With none, `now() AT TIME ZONE 'Asia/Tokyo'` would take UTC's hour for Tokyo's.
        config.options_mut().execution.time_zone = Some(self.time_zone.as_deref().unwrap_or("UTC").to_owned());
        let state = SessionStateBuilder::new()
            .with_config(config)
            .with_runtime_env(Arc::clone(&self.environment))
            .with_analyzer_rules(super::mends::analyzer_rules())
            .with_expr_planners(vec![Arc::new(super::mends::Operators)])
            .with_default_features();
        let mut context = SessionContext::new_with_state(state.with_physical_optimizer_rules(physical_rules()).build());

        add_functions(&mut context, self.time_zone.as_deref().unwrap_or("UTC"))?;
        for file in &self.library.functions {
            context.register_udtf(file.name, Arc::new(TableFunction::new(self.store.clone(), file.clone())));
        }
        let session = context.state_weak_ref();
        let Self { store, library, empty_tables, time_zone, .. } = self.clone();
        let schema = StoreSchema::new(
            store,
            library,
            empty_tables,
            time_zone,
            Box::new(move || Some(session.upgrade()?.read().clone())),
        );
        let catalog = MemoryCatalogProvider::new();
        catalog.register_schema("public", Arc::new(schema))?;
        context.register_catalog(CATALOG, Arc::new(catalog));
        Ok(context)
    }
}

/// Those that a plan may call, beside DataFusion's own.
///
/// # Errors
/// If DataFusion refuses one.
pub fn add_functions(context: &mut SessionContext, time_zone: &str) -> Result<()> {
    datafusion_functions_json::register_all(context)?;
    let scalars = super::functions::all().into_iter().chain([settings::function()]).chain(super::dates::all(time_zone));
    scalars.chain(super::mends::whole_numbers::functions()).for_each(|function| context.register_udf(function));
    super::windows::all().into_iter().for_each(|function| context.register_udwf(function));
    context.register_udaf(super::percentile::function());
    Ok(())
}
