//! Tells the statements that are about the connection from those for the engine, which stay as typed.

use std::ops::Range;

use datafusion::sql::sqlparser::tokenizer::Token;
use datafusion_postgres::pgwire::error::PgWireResult;

use super::copy::Layout;
use super::unsupported;
use crate::api::tokens;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Command {
    Query(String),
    Copy {
        sql: String,
        layout: Layout,
    },
    /// With no value, back to that at login.
    Set {
        name: String,
        value: Option<String>,
        is_local: bool,
    },
    ResetAll,
    Show(String),
    Begin,
    Commit,
    Rollback,
    Savepoint(String),
    Release(String),
    RollbackTo(String),
    Declare {
        cursor: String,
        is_held: bool,
        sql: String,
    },
    Fetch {
        cursor: String,
        most: usize,
        sends_rows: bool,
    },
    /// One cursor, or all.
    Close(Option<String>),
    Deallocate(String),
    DiscardAll,
    /// It concerns what this server never has, such as temporary tables. It holds the command's tag.
    Nothing(&'static str),
}

/// The text of each statement.
pub(super) fn split(sql: &str) -> Vec<&str> {
    let Some(tokens) = tokens(sql) else { return vec![sql] };
    let statements = tokens.split(|(token, _)| *token == Token::SemiColon);
    statements.filter_map(|own| Some(&sql[own.first()?.1.start..own.last()?.1.end])).collect()
}

impl Command {
    pub(super) fn parse(sql: &str) -> PgWireResult<Self> {
        let tokens = tokens(sql).unwrap_or_default();
        let spelling = |(token, place): &(Token, Range<usize>)| match token {
            Token::Word(word) if word.quote_style.is_some() => word.value.clone(),
            Token::SingleQuotedString(text) | Token::EscapedStringLiteral(text) => text.clone(),
            _ => sql[place.clone()].to_lowercase(),
        };
        let words = Vec::from_iter(tokens.iter().map(spelling));
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let named = |name: &&str| (*name).to_owned();
        Ok(match words.as_slice() {
            ["set", "transaction", modes @ ..] | ["set", "session", "characteristics", modes @ ..] => {
                check_isolation(modes).map(|()| Self::Nothing("SET"))?
            }
            ["set", scope @ ("session" | "local"), rest @ ..] => assignment(rest, *scope == "local"),
            ["set", rest @ ..] => assignment(rest, false),
            ["reset", "all"] => Self::ResetAll,
            ["reset", name @ ..] => Self::Set { name: variable(name), value: None, is_local: false },
            ["show", name @ ..] if super::variables::is_known(&variable(name)) => Self::Show(variable(name)),
            ["begin", modes @ ..] | ["start", "transaction", modes @ ..] => {
                check_isolation(modes).map(|()| Self::Begin)?
            }
            ["commit" | "end"] | ["commit" | "end", "work" | "transaction"] => Self::Commit,
            ["rollback" | "abort"] | ["rollback" | "abort", "work" | "transaction"] => Self::Rollback,
            ["rollback", .., "to" | "savepoint", name] => Self::RollbackTo(named(name)),
            ["savepoint", name] => Self::Savepoint(named(name)),
            ["release", .., name] => Self::Release(named(name)),
            ["declare", cursor, rest @ ..]
                if let Some(at) = rest[..rest.len().saturating_sub(1)].iter().position(|it| *it == "for") =>
            {
                if rest[..at].contains(&"binary") {
                    return Err(unsupported("binary cursors are not supported", "leave out BINARY"));
                }
                let is_held = rest[..at].ends_with(&["with", "hold"]);
                Self::Declare { cursor: named(cursor), is_held, sql: sql[tokens[at + 3].1.start..].to_owned() }
            }
            [verb @ ("fetch" | "move"), direction @ .., cursor] => {
                Self::Fetch { cursor: named(cursor), most: rows_to_fetch(direction)?, sends_rows: *verb == "fetch" }
            }
            ["copy", _, ..]
                if let Some(to) = words.windows(2).rposition(|it| it == ["to", "stdout"]).filter(|to| *to > 1) =>
            {
                let text = |words: Range<usize>| &sql[tokens[words.start].1.start..tokens[words.end - 1].1.end];
                let sql = match words[..to].iter().position(|it| *it == "(") {
                    Some(1) => text(1..to).to_owned(),
                    Some(at) if at + 2 < to => format!("SELECT {} FROM {}", text(at + 1..to - 1), text(1..at)),
                    _ => format!("SELECT * FROM {}", text(1..to)),
                };
                let marks = [Token::LParen, Token::RParen, Token::Comma];
                let options = words.iter().zip(&tokens).skip(to + 2).filter(|(_, (token, _))| !marks.contains(token));
                Self::Copy { sql, layout: Layout::of(&Vec::from_iter(options.map(|(word, _)| *word)))? }
            }
            ["close", cursor] => Self::Close(Some(named(cursor)).filter(|cursor| cursor != "all")),
            ["deallocate", .., name] => Self::Deallocate(named(name)),
            ["discard", "all"] => Self::DiscardAll,
            ["discard", "plans" | "sequences" | "temp" | "temporary"] => Self::Nothing("DISCARD"),
            ["unlisten", _] => Self::Nothing("UNLISTEN"),
            _ => Self::Query(sql.to_owned()),
        })
    }

    pub(super) fn gives_rows(&self) -> bool {
        matches!(self, Self::Query(_) | Self::Show(_) | Self::Fetch { sends_rows: true, .. })
    }
}

fn variable(words: &[&str]) -> String {
    match words {
        ["time", "zone"] => "timezone".to_owned(),
        ["names"] => "client_encoding".to_owned(),
        ["schema"] => "search_path".to_owned(),
        ["transaction", "isolation", "level"] => "transaction_isolation".to_owned(),
        _ => words.concat().to_lowercase(),
    }
}

fn assignment(words: &[&str], is_local: bool) -> Command {
    let (name, value) = match words.iter().position(|word| ["=", "to"].contains(word)) {
        Some(at) => (&words[..at], &words[at + 1..]),
        None => words.split_at(words.len().min(if words.starts_with(&["time", "zone"]) { 2 } else { 1 })),
    };
    let value = (value != ["default"] && value != ["local"]).then(|| value.concat());
    Command::Set { name: variable(name), value, is_local }
}

fn check_isolation(modes: &[&str]) -> PgWireResult<()> {
    if modes.contains(&"repeatable") || modes.contains(&"serializable") {
        return Err(unsupported(
            "each statement sees the store as it is then",
            "use the isolation level READ COMMITTED",
        ));
    }
    Ok(())
}

fn rows_to_fetch(direction: &[&str]) -> PgWireResult<usize> {
    let amount = Vec::from_iter(direction.iter().copied().filter(|word| !["forward", "from", "in"].contains(word)));
    match amount.as_slice() {
        [] | ["next"] => Some(1),
        ["all"] => Some(usize::MAX),
        [count] => count.parse().ok().filter(|count| *count > 0),
        _ => None,
    }
    .ok_or_else(|| unsupported("a cursor only moves forward", "fetch NEXT, ALL or a number of rows"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_keep_their_text_whatever_their_strings_and_comments_hold() {
        let sql = "SELECT 'é;''b' -- one; two\r\n  , \"x;\";; /* ; */ SELECT $$;$$ ;";
        assert_eq!(split(sql), ["SELECT 'é;''b' -- one; two\r\n  , \"x;\"", "SELECT $$;$$"]);
        let declared = Command::parse("DECLARE \"C\" NO SCROLL CURSOR WITH HOLD FOR SELECT 'For'").unwrap();
        assert_eq!(declared, Command::Declare { cursor: "C".into(), is_held: true, sql: "SELECT 'For'".into() });
    }
}
