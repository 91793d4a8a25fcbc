//! What one client has set and opened, and what each command does to that.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion_postgres::pgwire::api::results::Tag;
use datafusion_postgres::pgwire::error::{PgWireError, PgWireResult};
use datafusion_postgres::pgwire::messages::response::TransactionStatus;

use super::command::Command;
use super::result::Pending;
use super::variables::Variables;
use super::{failure, refusal, unsupported};
use crate::error::Error;
use crate::serve::confined::{Answer, Confinement, Purpose, Query};

pub(super) struct Session {
    confinement: Arc<Confinement>,
    pub(super) variables: Variables,
    /// The variables at the start of the transaction, and then at each savepoint. Nothing else can be undone.
    savepoints: Vec<(String, Variables)>,
    cursors: HashMap<String, Cursor>,
}

struct Cursor {
    rows: Pending,
    /// It outlasts the transaction.
    is_held: bool,
}

pub(super) enum Outcome {
    Done(Tag),
    /// With the command's tag.
    Rows(Pending, &'static str),
}

impl Session {
    pub(super) fn new(confinement: Arc<Confinement>) -> Self {
        Self { confinement, variables: Variables::default(), savepoints: Vec::new(), cursors: HashMap::new() }
    }

    pub(super) fn status(&self) -> TransactionStatus {
        if self.savepoints.is_empty() { TransactionStatus::Idle } else { TransactionStatus::Transaction }
    }

    pub(super) fn cursor_schema(&self, name: &str) -> Option<SchemaRef> {
        self.cursors.get(name).map(|cursor| Arc::clone(&cursor.rows.schema))
    }

    pub(super) async fn describe(&self, command: &Command) -> PgWireResult<Option<SchemaRef>> {
        Ok(match command {
            Command::Query(sql) | Command::Declare { sql, .. } | Command::Copy { sql, .. } => {
                Some(self.ask(sql, Purpose::PostgresDescription).await?.schema)
            }
            Command::Show(name) => Some(Pending::of_text(name, "").schema),
            Command::Fetch { cursor, .. } => Some(self.cursor_schema(cursor).ok_or_else(|| no_cursor(cursor))?),
            _ => None,
        })
    }

    /// `has_failed` says that an earlier statement of the transaction did.
    pub(super) async fn carry_out(&mut self, command: Command, has_failed: bool) -> PgWireResult<Outcome> {
        const IN_FAILED_TRANSACTION: &str = "25P02";
        let tag = match command {
            Command::Commit if !has_failed => self.end_transaction("COMMIT"),
            Command::Commit | Command::Rollback => {
                self.savepoints.drain(..).take(1).for_each(|(_, before)| self.variables = before);
                self.end_transaction("ROLLBACK")
            }
            Command::RollbackTo(name) => {
                let at = self.savepoint(&name)?;
                self.savepoints.truncate(at + 1);
                self.variables = self.savepoints[at].1.clone();
                "ROLLBACK"
            }
            _ if has_failed => {
                return Err(refusal(
                    IN_FAILED_TRANSACTION,
                    Error::new("current transaction is aborted").help("roll it back"),
                ));
            }
            Command::Query(sql) | Command::Copy { sql, .. } => {
                return Ok(Outcome::Rows(self.ask(&sql, Purpose::Postgres).await?.into(), "SELECT"));
            }
            Command::Show(name) => {
                return Ok(Outcome::Rows(Pending::of_text(&name, self.variables.get(&name)), "SELECT"));
            }
            Command::Fetch { cursor, most, sends_rows } => {
                let rows = self.cursors.get_mut(&cursor).ok_or_else(|| no_cursor(&cursor))?.rows.take(most);
                let moved = Outcome::Done(Tag::new("MOVE").with_rows(rows.rows()));
                return Ok(if sends_rows { Outcome::Rows(rows, "FETCH") } else { moved });
            }
            Command::Declare { cursor, .. } if self.cursors.contains_key(&cursor) => {
                return Err(refusal(
                    "42P03",
                    Error::new(format!("there is a cursor named {cursor} already")).help("close it first"),
                ));
            }
            Command::Declare { is_held: false, .. } if self.savepoints.is_empty() => {
                return Err(refusal(
                    "25P01",
                    Error::new("a cursor ends with its transaction, and there is none")
                        .help("begin one, or add WITH HOLD"),
                ));
            }
            Command::Declare { cursor, is_held, sql } => {
                let rows = self.ask(&sql, Purpose::Postgres).await?.into();
                self.cursors.insert(cursor, Cursor { rows, is_held });
                "DECLARE CURSOR"
            }
            Command::Close(Some(name)) => {
                self.cursors.remove(&name).map(|_| "CLOSE CURSOR").ok_or_else(|| no_cursor(&name))?
            }
            Command::Close(None) => {
                self.cursors.clear();
                "CLOSE CURSOR ALL"
            }
            Command::Set { is_local: true, .. } if self.savepoints.is_empty() => {
                return Err(unsupported("SET LOCAL has no effect outside a transaction", "leave out LOCAL"));
            }
            Command::Set { name, value, is_local } => {
                self.variables.set(&name, value.as_deref(), is_local).map(|()| "SET")?
            }
            Command::ResetAll => {
                self.variables.reset_all();
                "RESET"
            }
            Command::DiscardAll => {
                self.variables.reset_all();
                self.cursors.clear();
                "DISCARD ALL"
            }
            Command::Begin if !self.savepoints.is_empty() => "BEGIN",
            Command::Begin => self.save(String::new(), "BEGIN"),
            Command::Savepoint(name) => self.savepoint("").map(|_| self.save(name, "SAVEPOINT"))?,
            Command::Release(name) => {
                self.savepoints.truncate(self.savepoint(&name)?);
                "RELEASE"
            }
            Command::Deallocate(_) => "DEALLOCATE",
            Command::Nothing(tag) => tag,
        };
        Ok(Outcome::Done(Tag::new(tag)))
    }

    fn save(&mut self, name: String, tag: &'static str) -> &'static str {
        self.savepoints.push((name, self.variables.clone()));
        tag
    }

    fn savepoint(&self, name: &str) -> PgWireResult<usize> {
        const INVALID_SAVEPOINT: &str = "3B001";
        let missing = || refusal(INVALID_SAVEPOINT, Error::new("there is no such savepoint, or no transaction"));
        self.savepoints.iter().rposition(|(own, _)| own == name).ok_or_else(missing)
    }

    fn end_transaction(&mut self, tag: &'static str) -> &'static str {
        self.savepoints.clear();
        self.variables.end_transaction();
        self.cursors.retain(|_, cursor| cursor.is_held);
        tag
    }

    async fn ask(&self, sql: &str, purpose: Purpose) -> PgWireResult<Answer> {
        let query = Query {
            sql: sql.to_owned(),
            options: self.variables.applied_to(&self.confinement.options),
            purpose,
            variables: self.variables.all(),
        };
        self.confinement.run(&query).await.map_err(failure)
    }
}

fn no_cursor(name: &str) -> PgWireError {
    const INVALID_CURSOR_NAME: &str = "34000";
    refusal(INVALID_CURSOR_NAME, Error::new(format!("there is no cursor named {name}")))
}
