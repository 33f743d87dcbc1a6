import { doubleQuoted, select, standardLiteral } from '../syntax';
import { WORKER_LABEL, type Identity, type WorkerDatabases } from '../workers';
import { dumpSchema } from './schema-dump';

const IDENTITY = `
  SELECT concat_ws(' ', EXTRACT(EPOCH FROM pg_postmaster_start_time()), current_database()) AS database,
    concat_ws(' ', current_user, current_setting('search_path'), current_setting('TimeZone')) AS session`;

// Versions differ in the columns of pg_database, so they are read through JSON.
const CREATION = `
  SELECT format('CREATE DATABASE %I TEMPLATE template0 ENCODING %L LC_COLLATE %L LC_CTYPE %L ',
      $1::text, pg_encoding_to_char(encoding), datcollate, datctype) ||
    CASE j ->> 'datlocprovider'
      WHEN 'c' THEN 'LOCALE_PROVIDER libc'
      WHEN 'b' THEN format('LOCALE_PROVIDER builtin BUILTIN_LOCALE %L', j ->> 'datlocale')
      WHEN 'i' THEN concat('LOCALE_PROVIDER icu ICU_LOCALE ', quote_literal(coalesce(j ->> 'datlocale', j ->> 'daticulocale')),
        ' ICU_RULES ' || quote_literal(j ->> 'daticurules'))
      ELSE '' END AS sql
  FROM pg_database d, to_jsonb(d) j WHERE datname = current_database()`;

const ABANDONED = `
  SELECT datname AS name FROM pg_database d
  WHERE shobj_description(oid, 'pg_database') = $1 || datname AND pg_has_role(datdba, 'USAGE')
    AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE datid = d.oid AND usesysid IS NOT NULL)`;

/** Values travel as text, which both sides must spell alike and in full. */
const TEXT_FORMAT = `SET search_path = pg_catalog; SET DateStyle = ISO; SET IntervalStyle = postgres;
  SET extra_float_digits = 3; SET statement_timeout = 0`;

export const workers: WorkerDatabases = {
  isTemporary: () => false,
  identify: async (runner) => (await select<Identity>(runner, IDENTITY))[0],
  copying: {
    kind: 'server',
    spansDatabases: false,
    // The original cannot be the template, since that must have no other connections.
    async create(original, name) {
      for (const { sql } of await select<{ sql: string }>(original, CREATION, [name]))
        await original.query(sql);
    },
    mark: (copy, name) =>
      copy.query(`COMMENT ON DATABASE ${doubleQuoted(name)} IS ${standardLiteral(WORKER_LABEL + name)}`),
    abandoned: async (runner) =>
      (await select<{ name: string }>(runner, ABANDONED, [WORKER_LABEL])).map(({ name }) => name),
    async dump(original, copy, name) {
      await original.query(TEXT_FORMAT);
      await copy.query(`${TEXT_FORMAT}; SET check_function_bodies = off; SET synchronous_commit = off`);
      return dumpSchema(original, name);
    },
    async copyRows(original, copy, { schema, bareName, columns }) {
      const table = `${doubleQuoted(schema)}.${doubleQuoted(bareName)}`;
      // A partition's rows count as its root's, and those of a table that merely inherits as its own.
      const [found] = await select<{ text: string | null }>(
        original,
        `SELECT array_agg(ROW(t.*))::text AS text FROM ${table} t
         WHERE t.tableoid = $1::regclass OR pg_partition_root($1::regclass) IS NOT NULL`,
        [table],
      );
      if (!found?.text) return;
      const list = columns.flatMap(({ name, generated }) => (generated ? [] : doubleQuoted(name))).join(', ');
      // An extension fills its own tables.
      await copy.query(
        `INSERT INTO ${table} (${list}) OVERRIDING SYSTEM VALUE
         SELECT ${list} FROM unnest($1::${table}[]) ON CONFLICT DO NOTHING`,
        [found.text],
      );
    },
  },
};
