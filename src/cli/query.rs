//! `vaisql query`.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use super::console::Console;
use super::{Context, Status};
use crate::api::{self, Session};
use crate::error::{Error, FileContext, Result};
use crate::render::Look;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// One or more statements. Without this or --file, standard input is read
    #[arg(conflicts_with = "file")]
    sql: Option<String>,
    /// Read the SQL from a file
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    let sql = match (arguments.sql.filter(|sql| sql != "-"), arguments.file) {
        (Some(sql), _) => sql,
        (None, Some(path)) => decode(&std::fs::read(&path).or_cannot("read", &path)?),
        (None, None) if io::stdin().is_terminal() => String::new(),
        (None, None) => standard_input()?,
    };
    if api::is_blank(&sql) {
        return Err(Error::new("there is no SQL to run")
            .help("try `vaisql query \"SELECT * FROM layer_stats\"`, or `vaisql shell`"));
    }
    execute(context.console, &context.store.session()?, &sql).map(|()| Status::Done)
}

pub(super) fn execute(console: Console, session: &Session, sql: &str) -> Result<()> {
    session.engine.run_script(sql, |rows, _| console.print_rows(rows, &Look::default()))
}

fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).or_cannot("read", Path::new("standard input"))?;
    Ok(decode(&bytes))
}

/// Windows editors and PowerShell add a byte-order mark, or write UTF-16.
pub(super) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
