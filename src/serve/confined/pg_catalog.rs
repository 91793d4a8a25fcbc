//! What drivers ask of PostgreSQL's own catalog.
//!
//! The library that emulates it rewrites statements in ways that change their answers. So it sees only
//! those that ask about the catalog and read nothing of the store.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::execution::context::SessionContext;
use datafusion::logical_expr::{ColumnarValue, Volatility, create_udf};
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{self, CastKind, Expr, SelectItem, SetExpr, Value};
use datafusion::sql::sqlparser::dialect::PostgreSqlDialect;
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};
use datafusion_postgres::datafusion_pg_catalog::pg_catalog::context::EmptyContextProvider;
use datafusion_postgres::datafusion_pg_catalog::setup_pg_catalog;
use datafusion_postgres::datafusion_pg_catalog::sql::PostgresCompatibilityParser;

use crate::api::{self, CATALOG, Session};
use crate::error::{Error, Result};

/// The catalog's names that do not start with `pg_`, and that need no arguments.
const NAMES: [&str; 8] = [
    "current_database",
    "current_schema",
    "current_user",
    "session_user",
    "regclass",
    "regnamespace",
    "regproc",
    "regtype",
];
const FUNCTIONS: [&str; 9] = [
    "array_lower",
    "array_upper",
    "current_schemas",
    "current_setting",
    "format_type",
    "parse_ident",
    "quote_ident",
    "to_regtype",
    "version",
];

/// Also adds the catalog to the engine, if the statement needs it.
pub(super) fn parse(session: &Session, sql: &str) -> Result<Statement> {
    let mut tokens = Tokenizer::new(&PostgreSqlDialect {}, sql).tokenize().unwrap_or_default();
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    tokens.push(Token::EOF);
    if tokens.windows(2).any(names_the_catalog) {
        add_catalog(session.engine.context())?;
        if !tokens.windows(3).any(|three| reads_the_store(session, three))
            && let Ok(Ok([mut statement])) = PostgresCompatibilityParser::new().parse(sql).map(<[_; 1]>::try_from)
        {
            simplify_column_query(&mut statement);
            return Ok(Statement::Statement(Box::new(statement)));
        }
    }
    api::parse_one(sql)
}

fn names_the_catalog(pair: &[Token]) -> bool {
    let [Token::Word(word), next] = pair else { return false };
    let name = word.value.to_lowercase();
    let is_function = FUNCTIONS.contains(&name.as_str()) || name.ends_with("_privilege");
    name.starts_with("pg_") || NAMES.contains(&name.as_str()) || (is_function && *next == Token::LParen)
}

fn reads_the_store(session: &Session, three: &[Token]) -> bool {
    let [before, Token::Word(word), after] = three else { return false };
    let name = word.value.to_lowercase();
    let may_be_a_table = match before {
        Token::Word(before) => [Keyword::FROM, Keyword::JOIN].contains(&before.keyword),
        other => matches!(other, Token::Comma | Token::Period),
    };
    let library = session.engine.library();
    may_be_a_table && (library.has(&name) || (*after == Token::LParen && library.source_of(&name).is_some()))
}

fn add_catalog(context: &SessionContext) -> Result<()> {
    setup_pg_catalog(context, CATALOG, EmptyContextProvider)
        .map_err(|cause| Error::new("cannot make PostgreSQL's catalog").found(cause.to_string()))?;
    // Drivers read the version number to choose their catalog queries.
    let version = ScalarValue::from(format!("PostgreSQL 16.6 (vaisql {})", env!("CARGO_PKG_VERSION")));
    // They look up extension types such as `hstore`, and there are none.
    let no_type = ScalarValue::Int32(None);
    for (name, takes, value) in [("version", vec![], version), ("to_regtype", vec![DataType::Utf8], no_type)] {
        let result = value.data_type();
        let body = Arc::new(move |_: &[ColumnarValue]| Ok(ColumnarValue::Scalar(value.clone())));
        context.register_udf(create_udf(name, takes, result, Volatility::Stable, body));
    }
    Ok(())
}

/// SQLAlchemy, and so Superset, asks for each column's default, identity and collation with
/// subqueries that DataFusion cannot plan. No column here has any, so they become NULL.
fn simplify_column_query(statement: &mut ast::Statement) {
    let ast::Statement::Query(query) = statement else { return };
    let SetExpr::Select(select) = query.body.as_mut() else { return };
    if !select.projection.iter().any(|item| item.to_string().contains("pg_get_serial_sequence(")) {
        return;
    }
    for item in &mut select.projection {
        if let SelectItem::ExprWithAlias { expr, alias } = item
            && ["default", "identity_options", "collation"].contains(&alias.value.as_str())
        {
            let (null, data_type) = (Box::new(Expr::value(Value::Null)), ast::DataType::Text);
            *expr = Expr::Cast { kind: CastKind::Cast, expr: null, data_type, array: false, format: None };
        }
    }
}
