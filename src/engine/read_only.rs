//! A stranger's query, which may read the store and do nothing else.

use std::collections::HashMap;

use arrow::datatypes::{DataType, SchemaRef};
use datafusion::common::{ParamValues, ScalarValue};
use datafusion::execution::context::{SQLOptions, SessionContext};
use datafusion::logical_expr::LogicalPlan;
use datafusion::sql::parser::Statement;

use super::{Engine, Rows};
use crate::error::{Error, ErrorKind, Result};

impl Engine {
    /// For a server to add what its clients expect.
    pub(crate) fn context(&self) -> &SessionContext {
        &self.context
    }

    /// `sql` is the statement's text.
    pub(crate) fn query_read_only(&self, statement: Statement, sql: &str) -> Result<Rows<'_>> {
        let snapshot = self.store().snapshot()?;
        self.run(self.plan_read_only(statement, sql)?, sql, snapshot, None)
    }

    /// The columns that a query would give, and the types that it implies for parameters such as `$1`.
    pub(crate) fn describe(&self, statement: Statement, sql: &str) -> Result<(SchemaRef, HashMap<String, DataType>)> {
        let plan = self.plan_read_only(statement, sql)?;
        let work = async {
            let implied = plan.get_parameter_types()?.into_iter();
            let types: HashMap<_, _> = implied.map(|(name, kind)| (name, kind.unwrap_or(DataType::Utf8))).collect();
            let null = |(name, kind): (&String, &DataType)| Ok((name[1..].to_owned(), ScalarValue::try_from(kind)?));
            let nulls = types.iter().map(null).collect::<datafusion::common::Result<HashMap<_, _>>>()?;
            // The types of a union's columns are settled only by analysis, which needs those of the parameters.
            let (state, typed) = (self.context.state(), plan.clone().with_param_values(ParamValues::from(nulls)));
            let settled =
                typed.and_then(|it| state.analyzer().execute_and_check(it, state.config_options(), |_, _| {}));
            Ok((settled.as_ref().unwrap_or(&plan).schema().inner().clone(), types))
        };
        self.wait_for(work, sql)
    }

    /// The plan is checked and not the text, since `SELECT INTO` and `EXPLAIN` can hide a write.
    fn plan_read_only(&self, statement: Statement, sql: &str) -> Result<LogicalPlan> {
        let plan = self.wait_for(self.context.state().statement_to_plan(statement), sql)?;
        // Only these kinds of plan can name a file or a setting.
        let only_reading = SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false);
        only_reading.verify_plan(&plan).map(|()| plan).map_err(|_| {
            Error::new("only queries are allowed")
                .help("the store is read-only here, and no other file can be reached")
                .of_kind(ErrorKind::ReadOnly)
        })
    }
}
