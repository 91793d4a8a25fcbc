//! Our errors with PostgreSQL's SQLSTATEs, by which clients tell them apart.

use datafusion_postgres::pgwire::error::{ErrorInfo, PgWireError};

use crate::error::{Error, ErrorKind};

/// The engine tells these apart only in words. The first that occurs counts.
const PHRASES: [(&str, &str); 20] = [
    ("divide by zero", "22012"),
    ("overflow", "22003"),
    ("can't cast value", "22003"),
    ("error parsing timestamp", "22007"),
    ("of date32 type", "22007"),
    ("cannot cast string", "22P02"),
    ("regex", "2201B"),
    ("regular expression", "2201B"),
    ("more than one row", "21000"),
    ("must be in group by", "42803"),
    ("aggregate function", "42803"),
    ("ambiguous", "42702"),
    ("invalid function", "42883"),
    ("no function", "42883"),
    ("table function", "42883"),
    ("coerce", "42883"),
    ("cannot infer common", "42883"),
    ("unrecognized configuration parameter", "42704"),
    ("not implemented", "0A000"),
    ("supported", "0A000"),
];

/// `code` is the SQLSTATE.
pub(super) fn refusal(code: &str, error: Error) -> PgWireError {
    let mut info = ErrorInfo::new("ERROR".to_owned(), code.to_owned(), error.to_string());
    info.hint = error.help;
    PgWireError::UserError(Box::new(info))
}

pub(super) fn failure(error: Error) -> PgWireError {
    let text = error.to_string().to_lowercase();
    let by_phrase = PHRASES.iter().find(|(phrase, _)| text.contains(phrase)).map(|(_, code)| *code);
    let code = match error.kind {
        ErrorKind::Syntax => "42601",
        ErrorKind::UnknownRelation => "42P01",
        ErrorKind::UnknownColumn => "42703",
        ErrorKind::UnknownRun => "42704",
        ErrorKind::Unsupported => by_phrase.filter(|code| *code == "42704").unwrap_or("0A000"),
        ErrorKind::ReadOnly => "25006",
        ErrorKind::OutOfMemory => "53200",
        ErrorKind::Cancelled => "57014",
        ErrorKind::Damaged => "XX001",
        ErrorKind::Io => "58030",
        _ => by_phrase.unwrap_or("42000"),
    };
    refusal(code, error)
}

pub(super) fn unsupported(what: impl Into<String>, remedy: impl Into<String>) -> PgWireError {
    failure(Error::new(what).help(remedy).of_kind(ErrorKind::Unsupported))
}
