-- The catalog's tables, with PostgreSQL's names. A type that starts with `_` is an array, which is held as JSON.
CREATE TABLE pg_namespace (oid oid, nspname text, nspowner oid DEFAULT 10, nspacl _text);
CREATE TABLE pg_class (
    oid oid PRIMARY KEY, relname text, relnamespace oid, reltype oid DEFAULT 0, reloftype oid DEFAULT 0, relowner oid DEFAULT 10, relam oid DEFAULT 0,
    relfilenode oid DEFAULT 0, reltablespace oid DEFAULT 0, relpages int4 DEFAULT 0, reltuples float4 DEFAULT -1, relallvisible int4 DEFAULT 0,
    reltoastrelid oid DEFAULT 0, relhasindex bool DEFAULT 0, relisshared bool DEFAULT 0, relpersistence char DEFAULT 'p', relkind char, relnatts int2 DEFAULT 0,
    relchecks int2 DEFAULT 0, relhasrules bool DEFAULT 0, relhastriggers bool DEFAULT 0, relhassubclass bool DEFAULT 0, relrowsecurity bool DEFAULT 0,
    relforcerowsecurity bool DEFAULT 0, relispopulated bool DEFAULT 1, relreplident char DEFAULT 'd', relispartition bool DEFAULT 0, relacl _text,
    reloptions _text, relpartbound text);
CREATE TABLE pg_attribute (
    attrelid oid, attname text, atttypid oid, attstattarget int4 DEFAULT -1, attlen int2, attnum int2, attndims int4 DEFAULT 0, atttypmod int4 DEFAULT -1,
    attbyval bool DEFAULT 0, attalign char DEFAULT 'i', attstorage char DEFAULT 'p', attcompression char DEFAULT '', attnotnull bool DEFAULT 0,
    atthasdef bool DEFAULT 0, atthasmissing bool DEFAULT 0, attidentity char DEFAULT '', attgenerated char DEFAULT '', attisdropped bool DEFAULT 0,
    attislocal bool DEFAULT 1, attinhcount int4 DEFAULT 0, attcollation oid DEFAULT 0, attacl _text, attoptions _text, attfdwoptions _text,
    PRIMARY KEY (attrelid, attnum));
CREATE TABLE pg_type (
    oid oid PRIMARY KEY, typname text, typnamespace oid DEFAULT 11, typowner oid DEFAULT 10, typlen int2, typbyval bool DEFAULT 0, typtype char DEFAULT 'b',
    typcategory char, typispreferred bool DEFAULT 0, typisdefined bool DEFAULT 1, typdelim char DEFAULT ',', typrelid oid DEFAULT 0, typelem oid, typarray oid,
    typinput regproc, typoutput regproc, typreceive regproc, typsend regproc, typalign char DEFAULT 'i', typstorage char DEFAULT 'p',
    typnotnull bool DEFAULT 0, typbasetype oid DEFAULT 0, typtypmod int4 DEFAULT -1, typndims int4 DEFAULT 0, typcollation oid DEFAULT 0,
    typdefaultbin text, typdefault text, typacl _text);
CREATE TABLE pg_proc (
    oid oid, proname text, pronamespace oid DEFAULT 11, proowner oid DEFAULT 10, prolang oid DEFAULT 12, procost float4, prorows float4, provariadic oid,
    prokind char DEFAULT 'f', prosecdef bool DEFAULT 0, proisstrict bool DEFAULT 1, proretset bool DEFAULT 0, provolatile char DEFAULT 'i', proparallel char,
    pronargs int2, pronargdefaults int2, prorettype oid, proargtypes _oid, proallargtypes _oid, proargmodes _text, proargnames _text, proargdefaults text,
    prosrc text, probin text, proconfig _text, proacl _text);
CREATE TABLE pg_description (objoid oid, classoid oid DEFAULT 1259, objsubid int4, description text, PRIMARY KEY (objoid, objsubid));
CREATE TABLE pg_settings (
    name text, setting text, unit text, category text, short_desc text, extra_desc text, context text, vartype text, source text, min_val text, max_val text,
    enumvals _text, boot_val text, reset_val text);
CREATE TABLE pg_database (
    oid oid DEFAULT 5, datname text, datdba oid DEFAULT 10, encoding int4 DEFAULT 6, datlocprovider char DEFAULT 'c', datistemplate bool DEFAULT 0,
    datallowconn bool DEFAULT 1, datconnlimit int4 DEFAULT -1, dattablespace oid DEFAULT 1663, datcollate text DEFAULT 'C', datctype text DEFAULT 'C',
    daticulocale text, daticurules text, datlocale text, datacl _text);
CREATE TABLE pg_roles (
    rolname text, rolsuper bool DEFAULT 0, rolinherit bool DEFAULT 1, rolcreaterole bool DEFAULT 0, rolcreatedb bool DEFAULT 0, rolcanlogin bool DEFAULT 1,
    rolreplication bool DEFAULT 0, rolconnlimit int4 DEFAULT -1, rolpassword text, rolvaliduntil text, rolbypassrls bool DEFAULT 0, rolconfig _text, oid oid DEFAULT 10);
CREATE TABLE pg_user (usename text, usesysid oid DEFAULT 10, usecreatedb bool DEFAULT 0, usesuper bool DEFAULT 0, userepl bool DEFAULT 0, passwd text, useconfig _text);
CREATE TABLE pg_tablespace (oid oid, spcname text, spcowner oid DEFAULT 10, spcacl _text, spcoptions _text);
CREATE TABLE pg_tables (
    schemaname text, tablename text, tableowner text, tablespace text, hasindexes bool DEFAULT 0, hasrules bool DEFAULT 0, hastriggers bool DEFAULT 0,
    rowsecurity bool DEFAULT 0);
CREATE TABLE pg_views (schemaname text, viewname text, viewowner text, definition text);

CREATE TABLE "information_schema.schemata" (catalog_name text, schema_name text, schema_owner text, default_character_set_name text);
CREATE TABLE "information_schema.character_sets" (character_set_catalog text, character_set_schema text, character_set_name text, form_of_use text);
CREATE TABLE "information_schema.tables" (
    table_catalog text, table_schema text, table_name text, table_type text, is_insertable_into text DEFAULT 'NO', is_typed text DEFAULT 'NO', commit_action text);
CREATE TABLE "information_schema.views" (
    table_catalog text, table_schema text, table_name text, view_definition text, check_option text DEFAULT 'NONE', is_updatable text DEFAULT 'NO',
    is_insertable_into text DEFAULT 'NO');
CREATE TABLE "information_schema.columns" (
    table_catalog text, table_schema text, table_name text, column_name text, ordinal_position int4, column_default text, is_nullable text DEFAULT 'YES',
    data_type text, character_maximum_length int4, character_octet_length int4, numeric_precision int4, numeric_precision_radix int4, numeric_scale int4,
    datetime_precision int4, interval_type text, interval_precision int4, character_set_catalog text, character_set_schema text, character_set_name text,
    collation_catalog text, collation_schema text, collation_name text, domain_catalog text, domain_schema text, domain_name text, udt_catalog text,
    udt_schema text DEFAULT 'pg_catalog', udt_name text, dtd_identifier text, is_self_referencing text DEFAULT 'NO', is_identity text DEFAULT 'NO',
    identity_generation text, identity_start text, identity_increment text, is_generated text DEFAULT 'NEVER', generation_expression text,
    is_updatable text DEFAULT 'NO');

-- The store has none of what the rest would list.
CREATE TABLE pg_am (oid oid, amname text, amhandler regproc, amtype char);
CREATE TABLE pg_attrdef (oid oid, adrelid oid, adnum int2, adbin text);
CREATE TABLE pg_auth_members (roleid oid, member oid, grantor oid, admin_option bool);
CREATE TABLE pg_collation (oid oid, collname text, collnamespace oid, collowner oid, collprovider char, collencoding int4, collcollate text, collctype text);
CREATE TABLE pg_constraint (
    oid oid, conname text, connamespace oid, contype char, condeferrable bool, condeferred bool, convalidated bool, conrelid oid, contypid oid, conindid oid,
    conparentid oid, confrelid oid, confupdtype char, confdeltype char, confmatchtype char, conislocal bool, coninhcount int4, connoinherit bool,
    conkey _int2, confkey _int2, conpfeqop _oid, conexclop _oid, conbin text);
CREATE TABLE pg_depend (classid oid, objid oid, objsubid int4, refclassid oid, refobjid oid, refobjsubid int4, deptype char);
CREATE TABLE pg_enum (oid oid, enumtypid oid, enumsortorder float4, enumlabel text);
CREATE TABLE pg_event_trigger (oid oid, evtname text, evtevent text, evtowner oid, evtfoid oid, evtenabled char);
CREATE TABLE pg_extension (oid oid, extname text, extowner oid, extnamespace oid, extrelocatable bool, extversion text, extconfig _oid, extcondition _text);
CREATE TABLE pg_foreign_server (oid oid, srvname text, srvowner oid, srvfdw oid, srvtype text, srvversion text, srvacl _text, srvoptions _text);
CREATE TABLE pg_foreign_table (ftrelid oid, ftserver oid, ftoptions _text);
CREATE TABLE pg_index (
    indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool, indnullsnotdistinct bool, indisprimary bool, indisexclusion bool,
    indimmediate bool, indisclustered bool, indisvalid bool, indisready bool, indislive bool, indisreplident bool, indkey _int2, indcollation _oid,
    indclass _oid, indoption _int2, indexprs text, indpred text);
CREATE TABLE pg_indexes (schemaname text, tablename text, indexname text, tablespace text, indexdef text);
CREATE TABLE pg_inherits (inhrelid oid, inhparent oid, inhseqno int4, inhdetachpending bool);
CREATE TABLE pg_language (oid oid, lanname text, lanowner oid, lanispl bool, lanpltrusted bool);
CREATE TABLE pg_matviews (schemaname text, matviewname text, matviewowner text, tablespace text, hasindexes bool, ispopulated bool, definition text);
CREATE TABLE pg_opclass (oid oid, opcmethod oid, opcname text, opcnamespace oid, opcintype oid, opcdefault bool);
CREATE TABLE pg_partitioned_table (partrelid oid, partstrat char, partnatts int2, partdefid oid, partattrs _int2);
CREATE TABLE pg_policy (oid oid, polname text, polrelid oid, polcmd char, polpermissive bool, polroles _oid, polqual text, polwithcheck text);
CREATE TABLE pg_publication (oid oid, pubname text, pubowner oid, puballtables bool);
CREATE TABLE pg_publication_namespace (oid oid, pnpubid oid, pnnspid oid);
CREATE TABLE pg_publication_rel (oid oid, prpubid oid, prrelid oid, prqual text, prattrs _int2);
CREATE TABLE pg_range (rngtypid oid, rngsubtype oid, rngmultitypid oid, rngcollation oid, rngsubopc oid);
CREATE TABLE pg_rewrite (oid oid, rulename text, ev_class oid, ev_type char, ev_enabled char, is_instead bool);
CREATE TABLE pg_sequence (seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8, seqcache int8, seqcycle bool);
CREATE TABLE pg_shdescription (objoid oid, classoid oid, description text);
CREATE TABLE pg_stat_user_tables (relid oid, schemaname text, relname text, n_live_tup int8, n_dead_tup int8);
CREATE TABLE pg_statistic_ext (oid oid, stxrelid oid, stxname text, stxnamespace oid, stxowner oid, stxstattarget int4, stxkeys _int2, stxkind _text);
CREATE TABLE pg_trigger (
    oid oid, tgrelid oid, tgparentid oid, tgname text, tgfoid oid, tgtype int2, tgenabled char, tgisinternal bool, tgconstrrelid oid, tgconstraint oid);
CREATE TABLE "information_schema.table_constraints" (
    constraint_catalog text, constraint_schema text, constraint_name text, table_catalog text, table_schema text, table_name text, constraint_type text,
    is_deferrable text, initially_deferred text);
CREATE TABLE "information_schema.key_column_usage" (
    constraint_catalog text, constraint_schema text, constraint_name text, table_catalog text, table_schema text, table_name text, column_name text,
    ordinal_position int4, position_in_unique_constraint int4);
CREATE TABLE "information_schema.constraint_column_usage" (
    table_catalog text, table_schema text, table_name text, column_name text, constraint_catalog text, constraint_schema text, constraint_name text);
CREATE TABLE "information_schema.referential_constraints" (
    constraint_catalog text, constraint_schema text, constraint_name text, unique_constraint_catalog text, unique_constraint_schema text,
    unique_constraint_name text, match_option text, update_rule text, delete_rule text);
CREATE TABLE "information_schema.sequences" (sequence_catalog text, sequence_schema text, sequence_name text, data_type text);

-- What `contents.rs` adds, and `derived.sql` draws on.
CREATE TABLE own_types (own_oid oid, own_name text, own_sql_name text, own_length int2, own_category char, own_array oid);
CREATE TABLE own_definitions (own_oid oid, own_definition text);
