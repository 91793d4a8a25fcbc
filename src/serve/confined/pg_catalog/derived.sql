-- The rows that follow from the relations, columns and types.
INSERT INTO pg_namespace (oid, nspname) VALUES (11, 'pg_catalog'), (2200, 'public'), (13000, 'information_schema');
INSERT INTO pg_tablespace (oid, spcname) VALUES (1663, 'pg_default');
INSERT INTO pg_database (datname) VALUES ('vaisql');
INSERT INTO pg_roles (rolname) SELECT setting FROM pg_settings WHERE name = 'session_authorization';
INSERT INTO pg_user (usename) SELECT rolname FROM pg_roles;
INSERT INTO pg_class (oid, relname, relnamespace, relkind)
SELECT iif(name = 'pg_class', 1259, 5000 + rowid), name, 11, 'r' FROM sqlite_schema WHERE type = 'table' AND name GLOB 'pg_*';

-- Drivers tell how to decode a type by the name of the function that receives it.
CREATE TEMP TABLE verbs AS SELECT key AS place, value AS verb FROM json_each('["in", "out", "recv", "send"]');
INSERT INTO pg_proc (oid, proname)
SELECT 100000 + 4 * own_oid + place, own_name || iif(own_category IN ('D', 'T') OR own_name IN ('json', 'numeric'), '_', '') || verb FROM own_types, verbs
UNION ALL
SELECT 100000 + place, 'array_' || verb FROM verbs;
INSERT INTO pg_type (oid, typname, typlen, typcategory, typelem, typarray)
SELECT own_oid, own_name, own_length, own_category, 0, own_array FROM own_types
UNION ALL
SELECT own_array, '_' || own_name, -1, 'A', own_oid, 0 FROM own_types;
UPDATE pg_type SET typinput = 100000 + iif(typelem, 0, 4 * oid);
UPDATE pg_type SET typoutput = typinput + 1, typreceive = typinput + 2, typsend = typinput + 3;
UPDATE pg_attribute SET attlen = (SELECT typlen FROM pg_type WHERE oid = atttypid);

INSERT INTO pg_tables (schemaname, tablename, tableowner) SELECT 'public', relname, rolname FROM pg_class, pg_roles WHERE relnamespace = 2200 AND relkind = 'r';
INSERT INTO pg_views SELECT 'public', relname, rolname, own_definition FROM pg_class c, pg_roles, own_definitions WHERE own_oid = c.oid AND relkind = 'v';
INSERT INTO "information_schema.schemata" (catalog_name, schema_name, schema_owner) SELECT 'vaisql', nspname, rolname FROM pg_namespace, pg_roles;
INSERT INTO "information_schema.character_sets" (character_set_name, form_of_use) VALUES ('UTF8', 'UTF8');
INSERT INTO "information_schema.tables" (table_catalog, table_schema, table_name, table_type)
SELECT 'vaisql', 'public', relname, iif(relkind = 'v', 'VIEW', 'BASE TABLE') FROM pg_class WHERE relnamespace = 2200;
INSERT INTO "information_schema.views" (table_catalog, table_schema, table_name, view_definition) SELECT 'vaisql', 'public', viewname, definition FROM pg_views;
INSERT INTO "information_schema.columns" (
    table_catalog, table_schema, table_name, column_name, ordinal_position, data_type, numeric_precision, numeric_precision_radix, numeric_scale,
    datetime_precision, udt_catalog, udt_name, dtd_identifier)
SELECT 'vaisql', 'public', relname, attname, attnum, coalesce(own_sql_name, 'ARRAY'),
       CASE WHEN typname GLOB 'int[248]' THEN 8 * typlen WHEN typname = 'float8' THEN 53 WHEN typname = 'float4' THEN 24 END,
       CASE WHEN typname = 'numeric' THEN 10 WHEN typcategory = 'N' THEN 2 END, CASE WHEN typname GLOB 'int[248]' THEN 0 END,
       CASE WHEN typname = 'date' THEN 0 WHEN typcategory IN ('D', 'T') THEN 6 END, 'vaisql', typname, attnum
FROM pg_attribute
JOIN pg_class c ON c.oid = attrelid
JOIN pg_type t ON t.oid = atttypid
LEFT JOIN own_types ON own_oid = t.oid;
