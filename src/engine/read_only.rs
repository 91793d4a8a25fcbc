//! A stranger's query, which may read the store and do nothing else.

use std::collections::HashMap;

use arrow::datatypes::{DataType, SchemaRef};
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{ParamValues, ScalarValue, TableReference};
use datafusion::execution::context::{SQLOptions, SessionContext};
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{Cast, Expr, ExprSchemable, LogicalPlan};
use datafusion::sql::parser::Statement;

use super::{Engine, Rows};
use crate::error::{Error, ErrorKind, Result};

impl Engine {
    /// For a server to add what its clients expect.
    pub(crate) fn context(&self) -> &SessionContext {
        &self.context
    }

    /// Those of a table or a view.
    pub(crate) fn columns_of(&self, name: &str) -> Result<SchemaRef> {
        Ok(self.wait_for(self.context.table_provider(TableReference::bare(name)), "")?.schema())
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
            let types = parameter_types(&plan)?;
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
    pub(super) fn plan_read_only(&self, statement: Statement, sql: &str) -> Result<LogicalPlan> {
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

/// DataFusion takes a parameter's type from what it is compared with. A cast, a `LIMIT` and `= ANY` tell too.
fn parameter_types(plan: &LogicalPlan) -> datafusion::common::Result<HashMap<String, DataType>> {
    let mut told = HashMap::new();
    plan.apply_with_subqueries(|node| {
        let typed = |expr: &Expr| match expr {
            Expr::Cast(Cast { expr, field }) => Some((expr.as_ref().clone(), field.data_type().clone())),
            Expr::ScalarFunction(call) if call.name() == "array_has" => {
                let item = call.args.get(1)?.get_type(&merge_schema(&node.inputs())).ok()?;
                Some((call.args[0].clone(), DataType::new_list(item, true)))
            }
            _ => matches!(node, LogicalPlan::Limit(_)).then(|| (expr.clone(), DataType::Int64)),
        };
        node.apply_expressions(|expr| {
            expr.apply(|part| {
                if let Some((Expr::Placeholder(parameter), kind)) = typed(part) {
                    told.insert(parameter.id, kind);
                }
                Ok(TreeNodeRecursion::Continue)
            })
        })
    })?;
    let settle = |(name, implied): (String, Option<DataType>)| {
        let kind = told.remove(&name).or(implied).unwrap_or(DataType::Utf8);
        (name, kind)
    };
    Ok(plan.get_parameter_types()?.into_iter().map(settle).collect())
}
