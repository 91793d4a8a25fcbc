//! Graphcore's `profile.pop`, a SQLite database.
//!
//! It is a stranger's file, so it is opened read-only with its views and triggers off, and only
//! scanned table by table. Nothing in it can then run, or make a query last longer than the file.

mod blob;
pub(crate) mod memory;
pub(crate) mod programs;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Connection, MAIN_DB, OpenFlags, Row};

use crate::note::Note;
use crate::parse::{Damage, Head, Properties};

/// The version of the one real file that this reader was checked on.
const KNOWN_SCHEMA: i64 = 3;
const LONGEST_VALUE: i32 = 64 << 20;
const JOURNAL_MODE: Range<usize> = 18..20;

pub(crate) struct Profile(Connection);

/// The head holds the first part of the schema.
pub(crate) fn recognise(head: &Head) -> bool {
    is_database(head.bytes) && head.text.contains("is_unstable_format")
}

pub(crate) fn is_database(start: &[u8]) -> bool {
    start.starts_with(b"SQLite format 3\0")
}

/// In write-ahead mode, even a reader makes two files beside the database.
pub(crate) fn keeps_a_log(start: &[u8]) -> bool {
    start.get(JOURNAL_MODE) == Some(&[2, 2])
}

impl From<rusqlite::Error> for Damage {
    fn from(cause: rusqlite::Error) -> Self {
        // The rest is our own query.
        Self::new(format!(
            "is no sound Poplar profile: {}",
            cause.to_string().split(" in SELECT").next().unwrap_or_default()
        ))
    }
}

impl Profile {
    pub(crate) fn at(path: &Path) -> Result<Self, Damage> {
        Self::guarded(Connection::open_with_flags(std::path::absolute(path)?, OpenFlags::SQLITE_OPEN_READ_ONLY)?)
    }

    /// For one that lies in an archive, or that SQLite would write beside.
    pub(crate) fn in_memory(mut bytes: Vec<u8>) -> Result<Self, Damage> {
        if keeps_a_log(&bytes) {
            bytes[JOURNAL_MODE].fill(1);
        }
        let mut connection = Connection::open_in_memory()?;
        connection.deserialize_read_exact(MAIN_DB, &bytes[..], bytes.len(), true)?;
        Self::guarded(connection)
    }

    fn guarded(connection: Connection) -> Result<Self, Damage> {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        for feature in [
            DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW,
            DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER,
            DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA,
        ] {
            connection.set_db_config(feature, false)?;
        }
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
        connection.pragma_update(None, "cell_size_check", true)?;
        // A virtual table or a generated column computes its values, and Poplar writes neither.
        let computed =
            "SELECT count(*) FROM sqlite_schema t WHERE CASE WHEN type <> 'table' THEN 0 WHEN rootpage = 0 THEN 1
                        ELSE EXISTS (SELECT 1 FROM pragma_table_xinfo(t.name) WHERE hidden > 0) END";
        if connection.query_row(computed, [], |row| row.get::<_, i64>(0))? > 0 {
            return Err(Damage::new("has computed tables or columns, which no Poplar profile has"));
        }
        // rusqlite panics at a column whose name is not UTF-8, and every name comes from this text.
        let profile = Self(connection);
        let is_text = profile.rows("sql", "sqlite_schema", |row| Ok(row.get_ref(0)?.as_str_or_null().is_ok()))?;
        if is_text.contains(&false) {
            return Err(Damage::new("is no sound Poplar profile: its schema is not valid text"));
        }
        Ok(profile)
    }

    /// The versions, the target and the graph's size, and a note if the schema is not the known one.
    pub(crate) fn about(&self) -> Result<(Properties, Option<Note>), Damage> {
        let version = self
            .rows("major, minor, point", "version_info", |row| Ok([row.get::<_, i64>(0)?, row.get(1)?, row.get(2)?]))?;
        let &[major, minor, point] = version.first().ok_or_else(|| Damage::new("has no row in version_info"))?;
        let version = format!("{major}.{minor}.{point}");
        let note = (major != KNOWN_SCHEMA).then(|| {
            let message = format!("its schema is {version}, and only one of version {KNOWN_SCHEMA} has been checked");
            Note::warning("schema_unchecked", message, "compare a few numbers with the PopVision Graph Analyser")
        });
        let mut properties = vec![("poplar.schema".to_owned(), version)];
        for (table, prefix) in [
            ("poplar_version", "poplar"),
            ("date_time", "poplar.compiled"),
            ("target_info", "target"),
            ("graph_info", "graph"),
        ] {
            for fields in self.optional_rows("*", table, fields)?.into_iter().take(1) {
                let key = |name: &str| match name {
                    "string" if table == "date_time" => prefix.to_owned(),
                    "string" => format!("{prefix}.version"),
                    _ => format!("{prefix}.{}", name.trim_end_matches('_')),
                };
                properties.extend(fields.iter().map(|(name, value)| (key(name), crate::parse::json::text(value))));
            }
        }
        let tables = self.rows("type", "sqlite_schema", |row| row.get::<_, String>(0))?;
        properties
            .push(("poplar.tables".to_owned(), tables.iter().filter(|kind| *kind == "table").count().to_string()));
        let option = |row: &Row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?, row.get::<_, bool>(2)?));
        let options = self.optional_rows("name, value, is_default", "compilation_parameters", option)?;
        properties.extend(
            options.into_iter().filter(|option| !option.2).map(|(name, value, _)| (format!("option.{name}"), value)),
        );
        Ok((properties, note))
    }

    fn rows<T>(
        &self,
        columns: &str,
        table: &str,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Damage> {
        Ok(self.0.prepare(&format!("SELECT {columns} FROM {table}"))?.query_map([], read)?.collect::<Result<_, _>>()?)
    }

    /// What is written depends on the options, and on which kinds of program are in use.
    fn optional_rows<T>(
        &self,
        columns: &str,
        table: &str,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Damage> {
        let is_there = self.0.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?")?.exists([table])?;
        if is_there { self.rows(columns, table, read) } else { Ok(Vec::new()) }
    }

    /// One column by another.
    fn lookup<T: FromSql>(&self, columns: &str, table: &str) -> Result<HashMap<i64, T>, Damage> {
        Ok(self.optional_rows(columns, table, |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }
}

/// A row's numbers and texts, by name.
fn fields(row: &Row) -> rusqlite::Result<serde_json::Map<String, serde_json::Value>> {
    let field = |(at, name): (usize, &str)| {
        let value = match row.get_ref(at).ok()? {
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
            ValueRef::Null | ValueRef::Blob(_) => return None,
        };
        Some((name.to_owned(), value))
    };
    Ok(row.as_ref().column_names().enumerate().filter_map(field).collect())
}

/// The profiles of Poplar 2.1 and older, which are not read.
pub(crate) fn recognise_json(head: &Head) -> bool {
    ["bytesPerTile", "graphProfile", "computeSetCyclesByTile", "profilerMode"].iter().any(|key| head.has_key(key))
}
