//! The types that the catalog lists, with PostgreSQL's numbers and names.

use arrow::datatypes::DataType;

pub(super) struct Type {
    pub(super) oid: i64,
    pub(super) name: &'static str,
    /// As `format_type` and `information_schema` spell it.
    pub(super) sql_name: &'static str,
    pub(super) length: i64,
    pub(super) category: &'static str,
    pub(super) array_oid: i64,
}

const fn of(
    oid: i64,
    name: &'static str,
    sql_name: &'static str,
    length: i64,
    category: &'static str,
    array_oid: i64,
) -> Type {
    Type { oid, name, sql_name, length, category, array_oid }
}

pub(super) const TYPES: [Type; 24] = [
    of(16, "bool", "boolean", 1, "B", 1000),
    of(17, "bytea", "bytea", -1, "U", 1001),
    of(18, "char", "\"char\"", 1, "Z", 1002),
    of(19, "name", "name", 64, "S", 1003),
    of(20, "int8", "bigint", 8, "N", 1016),
    of(21, "int2", "smallint", 2, "N", 1005),
    of(23, "int4", "integer", 4, "N", 1007),
    of(24, "regproc", "regproc", 4, "N", 1008),
    of(25, "text", "text", -1, "S", 1009),
    of(26, "oid", "oid", 4, "N", 1028),
    of(114, "json", "json", -1, "U", 199),
    of(700, "float4", "real", 4, "N", 1021),
    of(701, "float8", "double precision", 8, "N", 1022),
    of(1042, "bpchar", "character", -1, "S", 1014),
    of(1043, "varchar", "character varying", -1, "S", 1015),
    of(1082, "date", "date", 4, "D", 1182),
    of(1083, "time", "time without time zone", 8, "D", 1183),
    of(1114, "timestamp", "timestamp without time zone", 8, "D", 1115),
    of(1184, "timestamptz", "timestamp with time zone", 8, "D", 1185),
    of(1186, "interval", "interval", 16, "T", 1187),
    of(1700, "numeric", "numeric", -1, "N", 1231),
    of(2205, "regclass", "regclass", 4, "N", 2210),
    of(2206, "regtype", "regtype", 4, "N", 2211),
    of(4089, "regnamespace", "regnamespace", 4, "N", 4090),
];

/// A type's own name, from any spelling. An array's starts with `_`.
pub(super) fn named(spelling: &str) -> String {
    let plain = spelling.to_lowercase().replace("pg_catalog.", "").replace('"', "");
    if let Some(item) = plain.strip_suffix("[]") {
        return format!("_{}", named(item));
    }
    let plain = plain.split('(').next().unwrap_or_default().trim();
    let other = [("int", "int4"), ("float", "float8"), ("decimal", "numeric")]
        .into_iter()
        .chain(TYPES.iter().map(|it| (it.sql_name, it.name)));
    other.into_iter().find(|(own, _)| *own == plain).map_or(plain, |(_, name)| name).to_owned()
}

/// An array's, if the name starts with `_`.
pub(super) fn oid_of(name: &str) -> Option<i64> {
    let item = name.strip_prefix('_');
    TYPES.iter().find(|it| it.name == item.unwrap_or(name)).map(|it| if item.is_some() { it.array_oid } else { it.oid })
}

/// Whether it numbers things in the catalog.
pub(super) fn is_an_oid(name: &str) -> bool {
    name == "oid" || is_shown_by_name(name)
}

pub(super) fn is_shown_by_name(name: &str) -> bool {
    ["regclass", "regtype", "regproc", "regnamespace"].contains(&name)
}

/// That in which the port sends a column.
pub(super) fn oid_for(kind: &DataType) -> i64 {
    let sent = datafusion_postgres::arrow_pg::datatypes::into_pg_type(kind);
    sent.ok().and_then(|it| oid_of(it.name())).unwrap_or(TYPES[8].oid)
}
