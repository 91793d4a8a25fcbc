-- Each query has the form of one that a tool sends. What it gives follows from the tables' definitions.

SELECT current_setting('server_version_num')::int / 100
-- gives 1600

SHOW timezone
-- gives UTC

SELECT current_schema(), current_database(), current_user, split_part(version(), ' ', 1)
-- gives public,vaisql,vaisql,PostgreSQL

SELECT current_setting('timezone'), current_schema(), count(*) FROM runs WHERE run_id = 'baseline'
-- gives UTC,public,1

SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'
-- gives (nothing)

SELECT quote_ident(column_name) AS "column", data_type AS "type"
FROM information_schema.columns
WHERE column_name IN ('kind', 'captured_at', 'clock_mhz') AND CASE
    WHEN array_length(parse_ident('runs'), 1) = 2 THEN table_name = (parse_ident('runs'))[2]
    ELSE quote_ident(table_name) = 'runs' AND quote_ident(table_schema) IN (
        SELECT CASE WHEN trim(path[n]) = '"$user"' THEN user ELSE trim(path[n]) END
        FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1), 1) AS n,
             string_to_array(current_setting('search_path'), ',') path)
END
ORDER BY ordinal_position
-- gives kind,text | captured_at,timestamp with time zone | clock_mhz,double precision

SELECT n.nspname AS schema, CASE c.relkind WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' ELSE NULL END AS type, d.description, nullif(s.n_live_tup, 0)
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_description d ON d.objoid = c.oid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
LEFT JOIN pg_stat_user_tables s ON s.schemaname = n.nspname AND s.relname = c.relname
WHERE n.nspname !~ '^pg_' AND c.relname = 'runs'
-- gives public,TABLE,One row per run.,None

SELECT c.column_name AS name, format('%s', c.udt_name), c.ordinal_position - 1 AS "place", k.column_name IS NOT NULL AS "key?",
       col_description(CAST(CAST(format('%I.%I', CAST(c.table_schema AS text), c.table_name) AS regclass) AS oid), c.ordinal_position),
       (column_default LIKE '%nextval(%' AND column_default IS NOT NULL) OR is_identity <> 'NO', is_generated = 'ALWAYS'
FROM information_schema.columns c
LEFT JOIN (SELECT t.table_name, u.column_name FROM information_schema.table_constraints t
           JOIN information_schema.key_column_usage u ON u.constraint_name = t.constraint_name) k
       ON k.table_name = c.table_name AND k.column_name = c.column_name
WHERE c.table_name = 'run_members' AND c.column_name = 'ordinal'
UNION ALL
SELECT a.attname, NULL, a.attnum - 1, FALSE, NULL, FALSE, FALSE FROM pg_class r JOIN pg_attribute a ON a.attrelid = r.oid WHERE r.relkind = 'm'
ORDER BY "place"
-- gives ordinal,int4,2,False,The member's place in the run, from 0.,False,False

SELECT a.attname, trim(BOTH '"' FROM pg_catalog.pg_get_indexdef(i.indexrelid, 1, false)), (information_schema._pg_expandarray(i.indkey)).n
FROM pg_constraint c, pg_index i, pg_attribute a, LATERAL unnest(i.indkey) WITH ORDINALITY AS k(number, place)
WHERE c.contype = 'f'::char AND a.attnum = ANY(c.conkey) AND a.attnum = k.number
-- gives (nothing)

WITH allowed AS (
    SELECT tablename AS table, pg_catalog.has_table_privilege(current_user, '"public"."' || tablename || '"', 'select') AS select,
           pg_catalog.has_any_column_privilege(current_user, tablename, 'update') AS update
    FROM (SELECT tablename FROM pg_catalog.pg_tables UNION SELECT matviewname FROM pg_catalog.pg_matviews) t
)
SELECT a.* FROM allowed a WHERE a.table = 'runs'
-- gives runs,True,False

SELECT n.nspname, t.oid, t.typname, t.kind, t.typnotnull, t.item
FROM (
    SELECT y.oid, typnamespace, typname, typnotnull, CASE WHEN p.proname = 'array_recv' THEN 'a' ELSE y.typtype END AS kind,
           CASE WHEN p.proname = 'array_recv' THEN y.typelem WHEN y.typtype = 'm' THEN (SELECT rngtypid FROM pg_range WHERE rngmultitypid = y.oid) END AS item
    FROM pg_type AS y
    LEFT JOIN pg_class AS c ON (c.oid = y.typrelid)
    LEFT JOIN pg_proc AS p ON p.oid = y.typreceive
) AS t
JOIN pg_namespace AS n ON (n.oid = typnamespace)
WHERE typname LIKE '%float8'
ORDER BY CASE WHEN kind IN ('b', 'e') THEN 0 ELSE 1 END
-- gives pg_catalog,701,float8,b,False,None | pg_catalog,1022,_float8,a,False,701

SELECT pg_type.oid, enumlabel FROM pg_enum JOIN pg_type ON pg_type.oid = enumtypid ORDER BY oid, enumsortorder
-- gives (nothing)

select character_set_name from INFORMATION_SCHEMA.character_sets
-- gives UTF8

SELECT c.*, c.oid::regclass FROM (SELECT oid, relhasindex, relacl FROM pg_class WHERE oid = 'pg_class'::regclass) c
-- gives 1259,False,None,pg_class

SELECT ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum < 3 ORDER BY attnum), pg_get_partkeydef(c.oid)
FROM pg_class c WHERE relname = 'run_members'
-- gives ['run_id', 'member_id'],None
