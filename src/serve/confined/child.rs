//! The confined process. It takes a query on standard input, and gives rows on standard output or an
//! error on standard error.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use arrow::error::ArrowError;
use arrow::ipc::writer::StreamWriter;

use super::{ELSEWHERE, Purpose, Query};
use crate::api::{self, Rows, Session, Store};
use crate::error::{Error, ErrorKind, Result};

/// What the process needs beside the engine's own memory.
const SPARE_BYTES: usize = 256 << 20;

pub(crate) fn answer_confined(store: &Store) -> Result<()> {
    let line = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    let query: Query = serde_json::from_str(&line)
        .map_err(|_| Error::new("this command is the server's own").help("use `vaisql query`"))?;
    let most_bytes = query.options.memory_bytes.saturating_add(SPARE_BYTES);
    std::thread::spawn(move || watch_memory(most_bytes));
    std::thread::spawn(|| {
        drop(io::copy(&mut io::stdin(), &mut io::sink()));
        give_up(&Error::new("the query is no longer wanted").of_kind(ErrorKind::Cancelled));
    });
    store.unlocked(&query.options, |session| answer(session, &query)).inspect_err(give_up)
}

fn answer(session: &Session, query: &Query) -> Result<()> {
    let (engine, sql) = (&session.engine, &query.sql);
    let rows = match query.purpose {
        Purpose::Browser { most_rows, .. } => engine.query_read_only(api::parse_one(sql)?, sql)?.first(most_rows),
        #[cfg(feature = "postgres")]
        Purpose::Postgres | Purpose::PostgresDescription => for_postgres(session, query)?,
    };
    let unsent = |cause: ArrowError| Error::output(io::Error::other(cause));
    let mut out = StreamWriter::try_new(BufWriter::new(io::stdout()), &rows.schema()).map_err(unsent)?;
    for batch in rows {
        out.write(&batch?).map_err(unsent)?;
    }
    out.finish().and_then(|()| out.flush()).map_err(unsent)
}

#[cfg(feature = "postgres")]
fn for_postgres<'a>(session: &'a Session, Query { sql, purpose, variables, .. }: &Query) -> Result<Rows<'a>> {
    use datafusion_postgres::arrow_pg::datatypes::into_pg_type;

    let only_describes = *purpose == Purpose::PostgresDescription;
    if let Some(question) = super::pg_catalog::question(session, sql)? {
        return question.answer(session, variables, only_describes);
    }
    super::pg_catalog::lend_constants(session, variables);
    if !only_describes {
        return session.engine.query_read_only(api::parse_one(sql)?, sql);
    }
    let (schema, parameters) = session.engine.describe(api::parse_one(sql)?, sql)?;
    let types =
        parameters.into_iter().filter_map(|(name, kind)| Some((name, into_pg_type(&kind).ok()?.oid().to_string())));
    Ok(Rows::from_batches(schema.as_ref().clone().with_metadata(types.collect()).into(), Vec::new()))
}

fn watch_memory(most_bytes: usize) {
    while memory_stats::memory_stats().is_none_or(|used| used.physical_mem <= most_bytes) {
        std::thread::sleep(Duration::from_millis(10));
    }
    let error = Error::new("the query needs more memory than the limit allows")
        .help(format!("start the server with a higher --memory-limit, {ELSEWHERE}"));
    give_up(&error.of_kind(ErrorKind::OutOfMemory));
}

fn give_up(error: &Error) {
    // Held to the end, so that two errors cannot mix.
    let mut errors = io::stderr().lock();
    drop(writeln!(errors, "{}", serde_json::to_string(error).unwrap_or_default()));
    std::process::exit(2);
}
