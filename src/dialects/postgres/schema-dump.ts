import type { QueryRunner } from 'typeorm';
import { select, standardLiteral } from '../syntax';
import type { Definition, SchemaDump } from '../workers';

// What pg_dump would write, which users may not have. Each query gives rows of (catalog, id, sql): an object, and
// one statement for it, or NULL if we cannot make it. With only pg_catalog on the search path, all names are qualified.

const SCHEMAS = `(SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)')`;
const RELATIONS = `(SELECT * FROM pg_class WHERE relnamespace IN ${SCHEMAS}) c`;
const TABLE = 'c.oid::regclass';

const roleName = (id: string): string => `CASE ${id} WHEN 0 THEN 'PUBLIC' ELSE ${id}::regrole::text END`;
const collate = (id: string): string => `(
  SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname) FROM pg_collation
  WHERE oid = ${id} AND collname <> 'default')`;
const options = `' WITH (' || array_to_string(c.reloptions, ', ') || ')'`;
const sequenceOptions = `format('INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %s',
  seqincrement, seqmin, seqmax, seqstart, seqcache, CASE WHEN seqcycle THEN 'CYCLE' END)`;

const IDENTITY = `(
  SELECT format(' GENERATED %s AS IDENTITY (SEQUENCE NAME %s %s)',
    CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, seqrelid::regclass, ${sequenceOptions})
  FROM pg_depend JOIN pg_sequence ON classid = 'pg_class'::regclass AND objid = seqrelid
  WHERE refobjid = attrelid AND refobjsubid = attnum AND deptype = 'i')`;

const columnsOf = (id: string): string => `(
  SELECT string_agg(concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod), ${collate('attcollation')},
    CASE attgenerated WHEN '' THEN ' DEFAULT ' || pg_get_expr(adbin, adrelid)
      ELSE format(' GENERATED ALWAYS AS (%s) %s', pg_get_expr(adbin, adrelid), CASE attgenerated WHEN 's' THEN 'STORED' END)
    END, ${IDENTITY}, CASE WHEN attnotnull THEN ' NOT NULL' END), ', ' ORDER BY attnum)
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = ${id} AND attnum > 0 AND NOT attisdropped)`;

const TYPES = `
  SELECT t.tableoid, t.oid, CASE typtype
    WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', t.oid::regtype,
      (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
    WHEN 'c' THEN format('CREATE TYPE %s AS (%s)', t.oid::regtype, ${columnsOf('typrelid')})
    WHEN 'r' THEN (SELECT format('CREATE TYPE %s AS RANGE (SUBTYPE = %s)', t.oid::regtype, rngsubtype::regtype)
      FROM pg_range WHERE rngtypid = t.oid)
    WHEN 'd' THEN concat('CREATE DOMAIN ', t.oid::regtype, ' AS ', format_type(typbasetype, typtypmod),
      ${collate('typcollation')}, ' DEFAULT ' || pg_get_expr(typdefaultbin, 0), CASE WHEN typnotnull THEN ' NOT NULL' END)
    END
  FROM pg_type t WHERE typnamespace IN ${SCHEMAS}`;

const COLLATIONS = `
  SELECT c.tableoid, c.oid, format('CREATE COLLATION %s.%I (DETERMINISTIC = %s, %s)',
    collnamespace::regnamespace, collname, collisdeterministic::text,
    CASE collprovider WHEN 'c' THEN format('LC_COLLATE = %L, LC_CTYPE = %L', collcollate, collctype)
      ELSE concat('PROVIDER = ', CASE collprovider WHEN 'i' THEN 'icu' ELSE 'builtin' END,
        ', LOCALE = ', quote_literal(coalesce(j ->> 'colllocale', j ->> 'colliculocale', collcollate::text)),
        ', RULES = ' || quote_literal(j ->> 'collicurules')) END)
  FROM pg_collation c, to_jsonb(c) j WHERE collnamespace IN ${SCHEMAS}`;

const TEXT_SEARCH = [
  `SELECT d.tableoid, d.oid, format('CREATE TEXT SEARCH DICTIONARY %s (TEMPLATE = %s.%I%s)',
     d.oid::regdictionary, tmplnamespace::regnamespace, tmplname, ', ' || dictinitoption)
   FROM pg_ts_dict d JOIN pg_ts_template t ON t.oid = dicttemplate WHERE dictnamespace IN ${SCHEMAS}`,
  `SELECT c.tableoid, c.oid, format('CREATE TEXT SEARCH CONFIGURATION %s (PARSER = %s.%I); %s',
     c.oid::regconfig, prsnamespace::regnamespace, prsname, (
       SELECT string_agg(format('ALTER TEXT SEARCH CONFIGURATION %s ADD MAPPING FOR %I WITH %s',
         c.oid::regconfig, alias, dictionaries), '; ')
       FROM ts_token_type(cfgparser) JOIN (
         SELECT maptokentype, string_agg(mapdict::regdictionary::text, ', ' ORDER BY mapseqno) AS dictionaries
         FROM pg_ts_config_map WHERE mapcfg = c.oid GROUP BY 1) m ON maptokentype = tokid))
   FROM pg_ts_config c JOIN pg_ts_parser p ON p.oid = cfgparser WHERE cfgnamespace IN ${SCHEMAS}`,
];

const ROUTINES = `
  SELECT p.tableoid, p.oid, CASE WHEN prokind <> 'a' THEN pg_get_functiondef(p.oid)
    WHEN aggkind = 'n' THEN format('CREATE AGGREGATE %s.%I (%s) (SFUNC = %s, STYPE = %s%s%s)',
      pronamespace::regnamespace, proname, coalesce(nullif(pg_get_function_arguments(p.oid), ''), '*'),
      aggtransfn, aggtranstype::regtype, ', FINALFUNC = ' || nullif(aggfinalfn::text, '-'),
      ', INITCOND = ' || quote_literal(agginitval)) END
  FROM pg_proc p LEFT JOIN pg_aggregate ON aggfnoid = p.oid WHERE pronamespace IN ${SCHEMAS}`;

/** A table is made with all its columns, and then put under its parent. */
const TABLES_AND_VIEWS = `
  SELECT 'pg_class'::regclass, c.oid, CASE
    WHEN relkind = 'S' THEN (SELECT format('CREATE SEQUENCE %s AS %s %s', ${TABLE}, seqtypid::regtype, ${sequenceOptions})
      FROM pg_sequence WHERE seqrelid = c.oid)
    WHEN relkind = 'v' THEN format('CREATE VIEW %s%s AS %s', ${TABLE}, ${options}, pg_get_viewdef(c.oid))
    WHEN relkind = 'm' THEN format('CREATE MATERIALIZED VIEW %s AS %s WITH NO DATA', ${TABLE}, rtrim(pg_get_viewdef(c.oid), ';'))
    WHEN relkind <> 'f' THEN format('CREATE TABLE %s (%s)%s; %s', ${TABLE}, ${columnsOf('c.oid')},
      ' PARTITION BY ' || pg_get_partkeydef(c.oid), (
        SELECT string_agg(CASE WHEN relispartition
          THEN format('ALTER TABLE %s ATTACH PARTITION %s %s', inhparent::regclass, ${TABLE}, pg_get_expr(relpartbound, c.oid))
          ELSE format('ALTER TABLE %s INHERIT %s', ${TABLE}, inhparent::regclass) END, '; ' ORDER BY inhseqno)
        FROM pg_inherits WHERE inhrelid = c.oid))
    END
  FROM ${RELATIONS} WHERE relkind IN ('r', 'p', 'f', 'S', 'v', 'm')`;

/** The first id of an object that is not built in. */
const FIRST_USER_ID = 16384;

const UNSUPPORTED = ['pg_operator', 'pg_opclass', 'pg_cast', 'pg_event_trigger'].map(
  (catalog) => `SELECT tableoid, oid, NULL FROM ${catalog} WHERE oid >= ${FIRST_USER_ID}`,
);

const BEFORE_ROWS = [
  `SELECT tableoid, oid, format('CREATE SCHEMA IF NOT EXISTS %I', nspname) FROM pg_namespace WHERE oid IN ${SCHEMAS}`,
  `SELECT tableoid, oid, format('CREATE EXTENSION IF NOT EXISTS %I SCHEMA %s', extname, extnamespace::regnamespace)
   FROM pg_extension`,
  COLLATIONS,
  `${TYPES} AND (typtype IN ('e', 'r', 'd') OR typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c'))`,
  ...TEXT_SEARCH,
  ROUTINES,
  TABLES_AND_VIEWS,
  ...UNSUPPORTED,
];

/** A parent passes its constraints, indexes and triggers on to its partitions. */
const constraints = (kinds: string): string => `
  SELECT k.tableoid, k.oid, format('ALTER TABLE %s ADD CONSTRAINT %I %s%s', ${TABLE}, conname, pg_get_constraintdef(k.oid),
    CASE WHEN contype = 'f' AND convalidated AND row_security_active(confrelid) THEN ' NOT VALID' END)
  FROM pg_constraint k JOIN ${RELATIONS} ON c.oid = conrelid
  WHERE contype IN (${kinds}) AND conislocal AND conparentid = 0 AND ${notInExtension('c.oid')}`;

function notInExtension(table: string): string {
  return `NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = ${table} AND deptype = 'e')`;
}

const firing = (state: string, kind: string, name: string): string => `
  CASE WHEN ${state} <> 'O' THEN format('; ALTER TABLE %s %s ${kind} %I', ${TABLE},
    CASE ${state} WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE REPLICA' END, ${name}) END`;

const POLICIES = `
  SELECT p.tableoid, p.oid, format('CREATE POLICY %I ON %s AS %s FOR %s TO %s%s%s', polname, polrelid::regclass,
    CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
    CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
    (SELECT string_agg(${roleName('id')}, ', ') FROM unnest(polroles) id),
    ' USING (' || pg_get_expr(polqual, polrelid) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')')
  FROM pg_policy p`;

/** Each object that has an owner and privileges, with the keyword that ALTER and GRANT take for it. */
const OWNED = `(
  SELECT 'pg_class'::regclass::oid AS catalog, c.oid AS id, CASE relkind WHEN 'S' THEN 'SEQUENCE ' ELSE 'TABLE ' END || ${TABLE} AS name,
    relowner AS owner, relacl AS acl FROM ${RELATIONS} WHERE relkind IN ('r', 'p', 'S', 'v', 'm')
  UNION ALL SELECT tableoid, oid, 'ROUTINE ' || oid::regprocedure, proowner, proacl FROM pg_proc WHERE pronamespace IN ${SCHEMAS}
  UNION ALL SELECT tableoid, oid, format('SCHEMA %I', nspname), nspowner, nspacl FROM pg_namespace WHERE oid IN ${SCHEMAS}
) owned`;

const PRIVILEGES = [
  // Only a superuser can give objects away. A sequence that belongs to a column follows its table.
  `SELECT catalog, id, format(CASE WHEN current_setting('is_superuser')::boolean AND NOT EXISTS (
       SELECT FROM pg_depend WHERE classid = catalog AND objid = id AND deptype = 'a' AND refobjsubid > 0)
     THEN 'ALTER %s OWNER TO %s' ELSE 'GRANT ALL ON %s TO %s' END, name, owner::regrole)
   FROM ${OWNED} WHERE pg_get_userbyid(owner) <> current_user`,
  `SELECT catalog, id, format('REVOKE ALL ON %s FROM PUBLIC; %s', name, (
     SELECT string_agg(format('GRANT %s ON %s TO %s', privilege_type, name, ${roleName('grantee')}), '; ')
     FROM aclexplode(acl))) FROM ${OWNED} WHERE cardinality(acl) > 0`,
  `SELECT 'pg_class'::regclass, c.oid, format('GRANT %s (%I) ON %s TO %s', privilege_type, attname, ${TABLE}, ${roleName('grantee')})
   FROM ${RELATIONS} JOIN pg_attribute ON attrelid = c.oid AND NOT attisdropped, aclexplode(attacl)`,
];

const AFTER_ROWS = [
  `SELECT tableoid, oid, format('ALTER DOMAIN %s ADD CONSTRAINT %I %s', contypid::regtype, conname, pg_get_constraintdef(oid))
   FROM pg_constraint WHERE contype = 'c' AND contypid <> 0 AND connamespace IN ${SCHEMAS} AND NOT EXISTS (
     SELECT FROM pg_depend WHERE classid = 'pg_type'::regclass AND objid = contypid AND deptype = 'e')`,
  constraints("'p', 'u', 'x', 'c'"),
  `SELECT 'pg_class'::regclass, c.oid, CASE relkind WHEN 'I' THEN regexp_replace(pg_get_indexdef(c.oid), ' ON ONLY ', ' ON ')
     ELSE pg_get_indexdef(c.oid) END
   FROM ${RELATIONS} JOIN pg_index ON indexrelid = c.oid WHERE NOT relispartition AND ${notInExtension('indrelid')}`,
  constraints("'f'"),
  `SELECT classid, objid, format('ALTER SEQUENCE %s OWNED BY %s.%I', ${TABLE}, attrelid::regclass, attname)
   FROM ${RELATIONS} JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'a'
   JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid WHERE relkind = 'S'`,
  `SELECT 'pg_class'::regclass, c.oid, format('REFRESH MATERIALIZED VIEW %s', ${TABLE})
   FROM ${RELATIONS} WHERE relkind = 'm' AND relispopulated`,
  `SELECT t.tableoid, t.oid, concat(pg_get_triggerdef(t.oid), ${firing('tgenabled', 'TRIGGER', 'tgname')})
   FROM pg_trigger t JOIN ${RELATIONS} ON c.oid = tgrelid
   WHERE NOT tgisinternal AND coalesce(to_jsonb(t) ->> 'tgparentid', '0') = '0' AND ${notInExtension('c.oid')}`,
  `SELECT r.tableoid, r.oid, concat(pg_get_ruledef(r.oid), ${firing('ev_enabled', 'RULE', 'rulename')})
   FROM pg_rewrite r JOIN ${RELATIONS} ON c.oid = ev_class WHERE ev_type <> '1' AND ${notInExtension('c.oid')}`,
  POLICIES,
  // Our role owns the copy's tables, and an owner is exempt from row-level security unless that is forced.
  `SELECT 'pg_class'::regclass, c.oid, format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY%s', ${TABLE},
     CASE WHEN relforcerowsecurity OR row_security_active(c.oid) THEN ', FORCE ROW LEVEL SECURITY' END)
   FROM ${RELATIONS} WHERE relrowsecurity`,
  ...PRIVILEGES,
];

/** An extension makes its own members, and some objects come with another, as an index does with its constraint. */
const inOrder = (queries: readonly string[]): string => `
  SELECT pg_describe_object(catalog, id, 0) AS object, sql FROM (${queries
    .map(
      (query, at) => `SELECT ${at} AS step, catalog::oid, id, sql::text FROM (${query}) q (catalog, id, sql)`,
    )
    .join(' UNION ALL ')}) found
  WHERE NOT EXISTS (SELECT FROM pg_depend WHERE classid = catalog AND objid = id AND objsubid = 0 AND deptype IN ('e', 'i'))
  ORDER BY step, id`;

// Gives a query for each sequence. The view pg_sequences would wait for a worker whose state has restarted one.
const SEQUENCE_QUERIES = `
  SELECT CASE WHEN has_sequence_privilege(c.oid, 'SELECT')
    THEN format('SELECT %L AS object, %L || last_value || %L AS sql FROM %s WHERE is_called', object, head, ')', ${TABLE})
    ELSE format('SELECT %L AS object, %L || n || %L AS sql FROM pg_sequence_last_value(%s) n WHERE n IS NOT NULL', object, head, ')', c.oid)
    END AS query
  FROM ${RELATIONS}, format('the value of sequence %s', ${TABLE}) object, format('SELECT setval(%L, ', ${TABLE}) head
  WHERE CASE relkind WHEN 'S' THEN has_sequence_privilege(c.oid, 'SELECT, USAGE') AND has_schema_privilege(relnamespace, 'USAGE') END`;

// FROM CURRENT spares us the quoting of lists, such as search_path. Only a superuser may set another role's.
const settings = (name: string): string => `
  SELECT 'the setting ' || key AS object, format('SELECT set_config(%L, %L, true); ALTER %s DATABASE %I SET %I FROM CURRENT',
    key, substr(setting, length(key) + 2), 'ROLE ' || nullif(setrole, 0)::regrole || ' IN', ${standardLiteral(name)}, key) AS sql
  FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase, unnest(setconfig) setting, split_part(setting, '=', 1) key
  WHERE datname = current_database()
    AND (setrole = 0 OR pg_get_userbyid(setrole) = session_user OR current_setting('is_superuser')::boolean)`;

/** The definitions that make the empty database `name` like the runner's. */
export async function dumpSchema(runner: QueryRunner, name: string): Promise<SchemaDump> {
  const read = async (query: string): Promise<Definition[]> =>
    (await select<{ object: string; sql: string | null }>(runner, query)).map(({ object, sql }) => ({
      object,
      statements: sql === null ? undefined : [sql],
    }));
  const values: Definition[] = [];
  for (const { query } of await select<{ query: string }>(runner, SEQUENCE_QUERIES))
    values.push(...(await read(query)));
  return {
    beforeRows: await read(inOrder(BEFORE_ROWS)),
    afterRows: [...values, ...(await read(inOrder(AFTER_ROWS))), ...(await read(settings(name)))],
  };
}
