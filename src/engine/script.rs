//! SQL text as statements, and where each begins and ends.

use std::ops::Range;

use datafusion::sql::parser::{DFParser, Statement};
use datafusion::sql::sqlparser::ast;
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};

use super::{errors, mends};
use crate::error::{Error, ErrorKind, Result};

pub(super) fn parse(sql: &str) -> Result<Vec<Statement>> {
    let mut statements = Vec::from(DFParser::parse_sql(sql).map_err(|cause| errors::syntax(&cause, sql))?);
    statements.iter_mut().try_for_each(mends::apply).map(|()| statements)
}

pub(crate) fn parse_one(sql: &str) -> Result<Statement> {
    let Ok([statement]) = <[Statement; 1]>::try_from(parse(sql)?) else {
        return Err(Error::new("there must be exactly one statement")
            .help("write one query")
            .of_kind(ErrorKind::Syntax));
    };
    Ok(statement)
}

pub(crate) fn check_is_one_query(sql: &str) -> Result<()> {
    let is_query = |statement: &ast::Statement| matches!(statement, ast::Statement::Query(query) if query.body.as_select().is_none_or(|select| select.into.is_none()));
    match parse(sql)?.as_slice() {
        [Statement::Statement(only)] if is_query(only) => Ok(()),
        _ => Err(Error::new("it is not one query")
            .help("write one SELECT, with no CREATE VIEW; the file's name is the view's")),
    }
}

/// Whether a semicolon comes last, outside any string or comment.
pub(crate) fn is_complete(sql: &str) -> bool {
    tokens(sql).is_some_and(|tokens| matches!(tokens.last(), Some((Token::SemiColon, _))))
}

/// Whether the text holds nothing but white space and comments.
pub(crate) fn is_blank(sql: &str) -> bool {
    tokens(sql).is_some_and(|tokens| tokens.is_empty())
}

/// The tokens with their places, less white space and comments. None if the text ends inside a string.
pub(crate) fn tokens(sql: &str) -> Option<Vec<(Token, Range<usize>)>> {
    let (mut chars, mut at, mut place) = (sql.chars(), 0, (1, 1));
    let mut tokens = Vec::new();
    for token in Tokenizer::new(&GenericDialect, sql).tokenize_with_location().ok()? {
        let start = at;
        while place < (token.span.end.line, token.span.end.column)
            && let Some(next) = chars.next()
        {
            at += next.len_utf8();
            place = if next == '\n' { (place.0 + 1, 1) } else { (place.0, place.1 + 1) };
        }
        if !matches!(token.token, Token::Whitespace(_)) {
            tokens.push((token.token, start..at));
        }
    }
    Some(tokens)
}
