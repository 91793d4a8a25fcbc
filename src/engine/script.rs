//! SQL text as statements: where each begins and ends, and what it leaves unsaid.

use std::ops::ControlFlow;

use datafusion::sql::parser::{CopyToSource, DFParser, Statement};
use datafusion::sql::sqlparser::ast::{self, VisitMut, VisitorMut};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};

use super::errors;
use crate::error::{Error, Result};

pub(super) fn parse(sql: &str) -> Result<Vec<Statement>> {
    let mut statements = Vec::from(DFParser::parse_sql(sql).map_err(|cause| errors::syntax(&cause, sql))?);
    statements.iter_mut().for_each(|statement| AllColumns.fill_in(statement));
    Ok(statements)
}

/// Reads `FROM t` as `SELECT * FROM t`, as DuckDB does. DataFusion would give rows with no columns.
struct AllColumns;

impl AllColumns {
    fn fill_in(&mut self, statement: &mut Statement) {
        match statement {
            Statement::Statement(statement) => _ = statement.visit(self),
            Statement::Explain(explain) => self.fill_in(&mut explain.statement),
            Statement::CopyTo(copy) => {
                if let CopyToSource::Query(query) = &mut copy.source {
                    _ = query.visit(self);
                }
            }
            _ => {}
        }
    }
}

impl VisitorMut for AllColumns {
    type Break = ();

    fn pre_visit_select(&mut self, select: &mut ast::Select) -> ControlFlow<()> {
        if select.flavor == ast::SelectFlavor::FromFirstNoSelect {
            select.projection.push(ast::SelectItem::Wildcard(ast::WildcardAdditionalOptions::default()));
            select.flavor = ast::SelectFlavor::Standard;
        }
        ControlFlow::Continue(())
    }
}

pub(super) fn check_is_one_query(sql: &str) -> Result<()> {
    let is_query = |statement: &ast::Statement| matches!(statement, ast::Statement::Query(query) if query.body.as_select().is_none_or(|select| select.into.is_none()));
    match parse(sql)?.as_slice() {
        [Statement::Statement(only)] if is_query(only) => Ok(()),
        _ => Err(Error::new("it is not one query")
            .help("write one SELECT, with no CREATE VIEW; the file's name is the view's")),
    }
}

/// Whether a semicolon comes last, outside any string or comment.
pub(crate) fn is_complete(sql: &str) -> bool {
    words(sql).is_some_and(|words| words.last() == Some(&Token::SemiColon))
}

/// Whether the text holds nothing but white space and comments.
pub(crate) fn is_blank(sql: &str) -> bool {
    words(sql).is_some_and(|words| words.is_empty())
}

/// `None` if the text ends inside a string or a comment.
fn words(sql: &str) -> Option<Vec<Token>> {
    let mut tokens = Tokenizer::new(&GenericDialect, sql).tokenize().ok()?;
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    Some(tokens)
}
