//! Rows that a query has worked out, kept for the next. They are bytes here; the engine gives them meaning.
//!
//! A summary's key holds the content of its runs, so a stale one is never asked for. It holds a
//! checksum too. Whatever goes wrong here costs time and nothing else, so no error leaves this file.

use std::collections::HashSet;
use std::fs;
use std::hash::Hash;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed, xxh3_128};

use super::tables::StoredFileRow;
use super::{RunId, Snapshot, Store, TABLES, stamp_of};
use crate::table::Row;

/// A SQLite database, which settles what several processes write at once.
const FILE: &str = ".summaries";
/// Past this, the oldest go.
const MOST_BYTES: i64 = 1 << 30;
/// Of one query whose runs start with the same one. Each ingest outdates a summary of the whole store.
const MOST_VERSIONS: i64 = 4;
/// For so few, the key also holds the time of every file, so that a query still notices damage.
const FEW_RUNS: usize = 32;
const PATIENCE: Duration = Duration::from_millis(500);

const SCHEMA: &str = "
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS summaries (key BLOB UNIQUE, family BLOB, runs TEXT, checksum INTEGER, content BLOB);
    CREATE INDEX IF NOT EXISTS families ON summaries (family)";

/// Opened when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Summaries(OnceLock<Mutex<Option<Connection>>>);

/// The place of one query's summary for some runs.
pub(crate) struct Shelf {
    held: Snapshot,
    key: u128,
    family: u128,
    runs: Vec<RunId>,
}

impl Snapshot {
    /// `terms` is all else that the rows depend on, and `runs` all whose files they come from. None if one cannot be read.
    pub(crate) fn shelf(&self, query: &str, terms: u128, runs: &[RunId]) -> Option<Shelf> {
        let mut key = Xxh3::new();
        key.update(&[terms, xxh3_128(query.as_bytes())].map(u128::to_le_bytes).concat());
        let is_of_few = self.remote.is_none()
            && runs.len() <= FEW_RUNS
            && self.index_in_full().is_none_or(|it| it.entries.len() <= FEW_RUNS);
        for run in runs {
            let version = if is_of_few { self.state_of(run)? } else { self.checked_index().ok()?.entry(run)?.version };
            key.update(&xxh3_64_with_seed(run.as_str().as_bytes(), version).to_le_bytes());
        }
        let family = xxh3_128(format!("{query} {:?} {}", runs.first(), runs.len() == 1).as_bytes());
        self.exists().then(|| Shelf { held: self.clone(), key: key.digest128(), family, runs: runs.to_vec() })
    }

    fn state_of(&self, run: &RunId) -> Option<u64> {
        let mut state = Xxh3::new();
        state.update(&fs::read(self.table_file(StoredFileRow::TABLE, run)).ok()?);
        TABLES.iter().for_each(|table| stamp_of(&self.table_file(table, run)).hash(&mut state));
        Some(state.digest())
    }

    fn with_summaries<T>(&self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Option<T> {
        let connection = self.hold.summaries.0.get_or_init(|| Mutex::new(open(self)));
        let mut connection = connection.lock().unwrap_or_else(PoisonError::into_inner);
        match work(connection.as_mut()?) {
            Err(cause)
                if matches!(cause.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) =>
            {
                *connection = None;
                *connection = fs::remove_file(self.root.join(FILE)).ok().and_then(|()| open(self));
                work(connection.as_mut()?).ok()
            }
            outcome => outcome.ok(),
        }
    }
}

impl Shelf {
    pub(crate) fn take(&self) -> Option<Vec<u8>> {
        let select = |connection: &mut Connection| {
            let sql = "SELECT checksum, content FROM summaries WHERE key = ?";
            connection.query_row(sql, [self.key.to_le_bytes()], |row| Ok((row.get(0)?, row.get(1)?))).optional()
        };
        let (checksum, packed): (i64, Vec<u8>) = self.held.with_summaries(select)??;
        (checksum == self.checksum(&packed)).then(|| snap::raw::Decoder::new().decompress_vec(&packed).ok())?
    }

    pub(crate) fn put(&self, content: &[u8]) -> Option<()> {
        let (packed, _locked) =
            (snap::raw::Encoder::new().compress_vec(content).ok()?, self.held.locked_if_unchanged(&self.runs)?);
        let (key, family) = (self.key.to_le_bytes(), self.family.to_le_bytes());
        let runs = Vec::from_iter(self.runs.iter().map(RunId::as_str)).join("\n");
        self.held.with_summaries(|connection| {
            if !connection.table_exists(None, "summaries")? {
                connection.execute_batch(SCHEMA)?;
            }
            let change = connection.transaction()?;
            let row = params![key, family, runs, self.checksum(&packed), packed];
            change.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)", row)?;
            change.execute(
                "DELETE FROM summaries WHERE rowid IN (SELECT rowid FROM summaries WHERE family = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                params![family, MOST_VERSIONS],
            )?;
            let number = |name| change.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
            if number("page_count")? * number("page_size")? > MOST_BYTES {
                let oldest = "SELECT rowid FROM summaries ORDER BY rowid LIMIT (SELECT count(*) / 8 + 1 FROM summaries)";
                change.execute(&format!("DELETE FROM summaries WHERE rowid IN ({oldest})"), [])?;
            }
            change.commit()
        })
    }

    fn checksum(&self, packed: &[u8]) -> i64 {
        xxh3_64_with_seed(packed, self.key as u64) as i64
    }
}

/// Removes what was worked out from runs that are about to change or go, so that nothing of them lingers.
pub(super) fn forget(store: &Store, runs: &[RunId]) {
    let (path, names) = (store.root.join(FILE), HashSet::<&str>::from_iter(runs.iter().map(RunId::as_str)));
    let delete = |mut connection: Connection| -> rusqlite::Result<()> {
        let change = connection.transaction()?;
        let is_of_them = |runs: String| runs.split('\n').any(|run| names.contains(run));
        let mut all = change.prepare("SELECT rowid, runs FROM summaries")?;
        let found = all.query_map([], |row| Ok(is_of_them(row.get(1)?).then_some(row.get::<_, i64>(0)?)))?;
        for row in found.collect::<rusqlite::Result<Vec<_>>>()?.into_iter().flatten() {
            change.execute("DELETE FROM summaries WHERE rowid = ?", [row])?;
        }
        drop(all);
        change.commit()
    };
    if path.exists() && open(store).is_none_or(|connection| delete(connection).is_err()) {
        drop(fs::remove_file(path));
    }
}

/// A store that cannot be written is opened for reading. A link could make a report write anywhere.
fn open(store: &Store) -> Option<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // SQLite would take a relative path that starts with `file:` for an address.
    let path = std::path::absolute(store.root.join(FILE)).ok().filter(|path| !path.is_symlink())?;
    let connection = Connection::open_with_flags(path, flags).ok()?;
    connection.busy_timeout(PATIENCE).ok()?;
    // This reads the file. If that is damaged, the first query will find so too.
    drop(
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA secure_delete = FAST; PRAGMA trusted_schema = OFF"),
    );
    Some(connection)
}
