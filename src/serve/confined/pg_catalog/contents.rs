//! Fills the catalog with the store's tables and views.

use std::collections::HashMap;

use rusqlite::{Connection, params};

use super::types::{self, TYPES};
use super::{Variables, failure};
use crate::api::{Relation, Session};
use crate::error::Result;

const TABLES: &str = include_str!("tables.sql");
/// Where PostgreSQL starts to number what users make.
const FIRST_OID: i64 = 16384;

/// What the functions look up, each by a kind and an oid. A comment's kind is its column's number.
pub(super) type Names = HashMap<(String, i64), String>;

pub(super) fn has_standard_view(name: &str) -> bool {
    TABLES.contains(&format!("\"information_schema.{name}\""))
}

/// To list a view's columns is to plan it, so that is done only if `sql` may ask for them.
pub(super) fn fill(database: &Connection, session: &Session, variables: &Variables, sql: &str) -> Result<Names> {
    let wants_columns =
        ["pg_attribute", "columns", "col_description", "pg_description", "relnatts"].iter().any(|it| sql.contains(it));
    let relations = session.engine.library().relations();
    database.execute_batch(&format!("PRAGMA case_sensitive_like = true; BEGIN; {TABLES}")).map_err(failure)?;
    for (oid, relation) in (FIRST_OID..).zip(relations.iter().filter(|it| it.kind != "function")) {
        // A user's view that cannot be planned must not hide the others.
        let schema = wants_columns.then(|| session.engine.columns_of(relation.name).ok()).flatten();
        let columns =
            schema.iter().flat_map(|it| it.fields()).map(|it| (it.name().as_str(), types::oid_for(it.data_type())));
        let definition = session.engine.library().source_of(relation.name);
        add_relation(database, oid, relation, &Vec::from_iter(columns), definition).map_err(failure)?;
    }
    add_the_rest(database, variables).map_err(failure)
}

fn add_relation(
    database: &Connection,
    oid: i64,
    relation: &Relation,
    columns: &[(&str, i64)],
    definition: Option<&str>,
) -> rusqlite::Result<()> {
    let mut column =
        database.prepare("INSERT INTO pg_attribute (attrelid, attnum, attname, atttypid) VALUES (?, ?, ?, ?)")?;
    let mut comment = database
        .prepare("INSERT INTO pg_description (objoid, objsubid, description) SELECT ?1, ?2, ?3 WHERE ?3 <> ''")?;
    database.execute(
        "INSERT INTO pg_class (oid, relname, relnamespace, relkind, relnatts) VALUES (?, ?, 2200, iif(? = 'view', 'v', 'r'), ?)",
        params![oid, relation.name, relation.kind, columns.len() as i64],
    )?;
    database.execute("INSERT INTO own_definitions VALUES (?, ?)", params![oid, definition])?;
    comment.execute(params![oid, 0, relation.description])?;
    for (number, (name, kind)) in (1..).zip(columns) {
        column.execute(params![oid, number, name, kind])?;
        comment.execute(params![
            oid,
            number,
            relation.columns.iter().find(|(own, _)| own == name).map(|(_, meaning)| meaning)
        ])?;
    }
    Ok(())
}

fn add_the_rest(database: &Connection, variables: &Variables) -> rusqlite::Result<Names> {
    for it in &TYPES {
        database.execute(
            "INSERT INTO own_types VALUES (?, ?, ?, ?, ?, ?)",
            params![it.oid, it.name, it.sql_name, it.length, it.category, it.array_oid],
        )?;
    }
    for (name, value) in variables {
        database.execute("INSERT INTO pg_settings (name, setting) VALUES (?, ?)", [name, value])?;
    }
    database.execute_batch(concat!(include_str!("derived.sql"), "COMMIT; PRAGMA query_only = true"))?;
    let mut names = database.prepare(
        "SELECT 'regclass', oid, relname FROM pg_class
         UNION ALL SELECT 'regnamespace', oid, nspname FROM pg_namespace
         UNION ALL SELECT 'regproc', oid, proname FROM pg_proc
         UNION ALL SELECT 'regtype', own_oid, own_sql_name FROM own_types
         UNION ALL SELECT 'regtype', own_array, own_sql_name || '[]' FROM own_types
         UNION ALL SELECT 'definition', own_oid, own_definition FROM own_definitions WHERE own_definition NOT NULL
         UNION ALL SELECT CAST(objsubid AS text), objoid, description FROM pg_description",
    )?;
    names.query_map([], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?.collect()
}
