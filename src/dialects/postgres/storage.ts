import type { QueryRunner } from 'typeorm';
import type { StoredTable } from '../catalog';
import { codeOf, type SequenceUse, type Storage, type TableActivity } from '../storage';
import { select } from '../syntax';
import { syntax } from './syntax';

const { quote, literal, withDeferredKeys } = syntax;

/** Below this, DELETE is the quicker, and it lets other connections read meanwhile. */
const TRUNCATE_BYTES = 128 * 1024;

/** A role that may only call nextval needs about a second for each million. */
const MOST_NEXTVAL_CALLS = 10_000_000;

function doBlock(code: string): string {
  let tag = '$$';
  while (code.includes(tag)) tag = `$_${tag.slice(1)}`;
  return `DO ${tag} ${code} ${tag}`;
}

/**
 * TypeORM gives foreign keys no index, so a DELETE of a large state takes quadratic time. TRUNCATE is undone by a
 * rollback too, but would take the rows that a security policy hides.
 */
async function isWorthTruncating(runner: QueryRunner, tables: readonly StoredTable[]): Promise<boolean> {
  if (tables.some(({ readable }) => readable !== 'all')) return false;
  const [row] = await select<{ worth: boolean }>(
    runner,
    `SELECT sum(pg_relation_size(t)) > ${TRUNCATE_BYTES} AND
       bool_and(has_table_privilege(t, 'TRUNCATE') AND NOT row_security_active(t)) AS worth
     FROM unnest(ARRAY[${tables.map(({ sql }) => literal(sql)).join(', ')}]::regclass[]) t`,
  );
  return row?.worth === true;
}

/** Only a DELETE that reads a column is held to the policies for SELECT, and so to the rows that we have seen. */
function deleteAll({ sql, readable, columns }: StoredTable): string {
  const column = quote(columns[0]?.name ?? 'tableoid');
  return `DELETE FROM ${sql}${readable === 'all' ? '' : ` WHERE ${column} IS NULL OR ${column} IS NOT NULL`}`;
}

// SET CONSTRAINTS goes by name, and refuses a name that a constraint which cannot be deferred shares.
const FIRE_DEFERRED = doBlock(`DECLARE names text;
BEGIN
  SET CONSTRAINTS ALL IMMEDIATE;
  SELECT string_agg(name, ', ') INTO names FROM (
    SELECT format('%s.%I', connamespace::regnamespace, conname) AS name FROM pg_constraint
    WHERE has_schema_privilege(connamespace, 'USAGE') AND NOT pg_is_other_temp_schema(connamespace)
    GROUP BY connamespace, conname HAVING bool_or(condeferred) AND bool_and(condeferrable)
  ) deferred;
  IF names IS NOT NULL THEN EXECUTE 'SET CONSTRAINTS ' || names || ' DEFERRED'; END IF;
END`);

// A partition's changes count as those of the table at the top of its tree.
const ACTIVITY = `
  SELECT n.nspname || '.' || root.relname AS path, string_agg(c.relfilenode::text, ' ' ORDER BY c.oid) AS files,
    sum(pg_stat_get_xact_tuples_updated(c.oid) + pg_stat_get_xact_tuples_deleted(c.oid))::float8 AS changes
  FROM pg_class c JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid)::oid, c.oid)
  JOIN pg_namespace n ON n.oid = root.relnamespace
  WHERE c.relkind = 'r' AND n.nspname !~ '^(pg_|information_schema$)' AND current_setting('track_counts')::boolean
  GROUP BY 1`;

/** The last number in a text such as INV-158. One of over six digits is further than tests will count. */
const LAST_NUMBER = String.raw`(?:^|\D)0*(\d{1,6})\D*$`;

/**
 * A restart is undone by a rollback, so `setval` and `nextval`, which are not, are only for a role that does not
 * own the sequence. Such a role may have USAGE alone, or SELECT and UPDATE alone.
 */
function moveSequence({ table, column: { name, type, sequence } }: SequenceUse): string {
  const value = `t.${quote(name)}`;
  const number = /char|text/.test(type.name)
    ? `substring(${value} FROM ${literal(LAST_NUMBER)})::int`
    : value;
  const id = `${literal(sequence)}::regclass`;
  const advice = literal(
    `Sequence ${sequence} must move past the seeded keys of ${table.name}, which the role may not do`,
  );
  return doBlock(`DECLARE top bigint; next numeric; s record;
BEGIN
  SELECT max(${number})::bigint INTO top FROM ${table.sql} t;
  SELECT p.*, pg_has_role(c.relowner, 'USAGE') AS owned INTO s
  FROM pg_sequence p JOIN pg_class c ON c.oid = p.seqrelid WHERE p.seqrelid = ${id};
  IF top IS NULL OR s.seqincrement < 0 OR top >= s.seqmax THEN RETURN; END IF;
  IF has_sequence_privilege(s.seqrelid, 'SELECT') THEN SELECT last_value + is_called::int INTO next FROM ${sequence};
  ELSIF has_sequence_privilege(s.seqrelid, 'USAGE') THEN next := coalesce(pg_sequence_last_value(s.seqrelid) + 1, nextval(s.seqrelid) + 1);
  ELSE next := s.seqstart;
  END IF;
  IF next > top THEN RETURN;
  ELSIF s.owned THEN EXECUTE ${literal(`ALTER SEQUENCE ${sequence} RESTART WITH `)} || top + 1;
  ELSIF has_sequence_privilege(s.seqrelid, 'UPDATE') AND has_sequence_privilege(s.seqrelid, 'SELECT, USAGE')
    THEN PERFORM setval(s.seqrelid, top + 1, false);
  ELSIF has_sequence_privilege(s.seqrelid, 'USAGE') AND (top - next) / s.seqincrement < ${MOST_NEXTVAL_CALLS}
    THEN WHILE nextval(s.seqrelid) < top LOOP END LOOP;
  ELSE RAISE insufficient_privilege USING MESSAGE = ${advice};
  END IF;
END`);
}

/** PostgreSQL takes a table with no statistics for a large one, and would compile a nested query to run it on three rows. */
export const NO_JIT = 'SET LOCAL jit = off';

export const storage: Storage = {
  tuning: NO_JIT,
  mutex: (purpose) => ({ before: `SELECT pg_advisory_xact_lock(hashtext('typeorm-scenarios ${purpose}'))` }),
  async emptyTables(runner, components, closed) {
    if (closed && (await isWorthTruncating(runner, closed)))
      return { changes: [`TRUNCATE ${closed.map(({ sql }) => sql).join(', ')}`] };
    // A table with a rule cannot be written in a WITH, so only cycles go in one.
    const changes = components.flatMap((tables) =>
      tables.length > 1 ? withDeferredKeys(tables.map(deleteAll)).changes : tables.map(deleteAll),
    );
    return { changes };
  },
  fireDeferred: FIRE_DEFERRED,
  async readActivity(runner) {
    const rows = await select<TableActivity & { path: string }>(runner, ACTIVITY);
    return rows.length > 0 ? new Map(rows.map((row) => [row.path, row])) : undefined;
  },
  moveSequence,
  customSettings: {
    isMissing: (error) => codeOf(error) === '42704',
    advice: "in the data source's options, as in extra: { options: '-c app.tenant=1' }",
  },
  isDenied: (error) => codeOf(error) === '42501',
  triggerAdvice:
    "Connect as the table's owner, so that the trigger can be turned off while the state is written",
  ownSchema: ({ connection: { options } }) => ('schema' in options ? options.schema : undefined),
};
