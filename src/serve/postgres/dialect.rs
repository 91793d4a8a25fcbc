//! What drivers ask of PostgreSQL, and the catalog library does not supply.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::execution::context::SessionContext;
use datafusion::logical_expr::{ColumnarValue, Volatility, create_udf};
use datafusion::sql::sqlparser::ast::{Expr, SelectItem, SetExpr, Statement};
use datafusion::sql::sqlparser::dialect::PostgreSqlDialect;
use datafusion::sql::sqlparser::parser::Parser;

pub(super) fn add_functions(context: &SessionContext) {
    // Drivers read the version number to choose their catalog queries.
    let version = ScalarValue::from(format!("PostgreSQL 16.6 (vaisql {})", env!("CARGO_PKG_VERSION")));
    // They look up extension types such as `hstore`, and there are none.
    let no_type = ScalarValue::Int32(None);
    for (name, takes, value) in [("version", vec![], version), ("to_regtype", vec![DataType::Utf8], no_type)] {
        let result = value.data_type();
        let body = Arc::new(move |_: &[ColumnarValue]| Ok(ColumnarValue::Scalar(value.clone())));
        context.register_udf(create_udf(name, takes, result, Volatility::Stable, body));
    }
}

/// SQLAlchemy, and so Superset, asks for each column's default, identity and collation with
/// subqueries that DataFusion cannot plan. No column here has any, so they become NULL.
/// Returns nothing for any other statement.
pub(super) fn simplify_column_query(statement: &Statement) -> Option<Statement> {
    let mut statement = statement.clone();
    let Statement::Query(query) = &mut statement else { return None };
    let SetExpr::Select(select) = query.body.as_mut() else { return None };
    if !select.projection.iter().any(|item| item.to_string().contains("pg_get_serial_sequence(")) {
        return None;
    }
    for item in &mut select.projection {
        if let SelectItem::ExprWithAlias { expr, alias } = item
            && ["default", "identity_options", "collation"].contains(&alias.value.as_str())
        {
            *expr = null_with_parameters_of(expr)?;
        }
    }
    Some(statement)
}

/// The client binds every parameter, so each must stay in the statement.
fn null_with_parameters_of(expr: &Expr) -> Option<Expr> {
    let text = expr.to_string();
    let numbers = text.split('$').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    let tests: String = numbers.filter(|it| !it.is_empty()).map(|number| format!(" AND ${number} IS NULL")).collect();
    let sql = format!("CASE WHEN true{tests} THEN CAST(NULL AS TEXT) END");
    Parser::new(&PostgreSqlDialect {}).try_with_sql(&sql).ok()?.parse_expr().ok()
}
