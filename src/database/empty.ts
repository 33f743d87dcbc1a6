import type { QueryRunner } from 'typeorm';
import { referrersOf, type WriteScope } from './scope';
import type { StoredTable } from '../dialects/catalog';
import { dialectOf, syntaxOf } from '../dialects';
import { select } from '../dialects/syntax';
import { stronglyConnectedComponents } from './components';
import type { Script } from '../dialects/script';

// For each deleted row, a database searches the tables that refer to it. TypeORM gives foreign keys no index
// on PostgreSQL or SQLite, so a plain DELETE of a large state would take quadratic time there.

/** Below this, DELETE is the quicker, and it lets other connections read meanwhile. */
const TRUNCATE_BYTES = 128 * 1024;

/**
 * PostgreSQL's TRUNCATE is undone by a rollback, but must name every table that refers to these. It would also take
 * the rows that a security policy hides from us.
 */
async function truncateScript(
  runner: QueryRunner,
  tables: readonly StoredTable[],
  scope: WriteScope,
): Promise<Script | undefined> {
  const all = new Set(tables);
  for (const { name } of all)
    for (const { table } of referrersOf(scope.catalog).get(name) ?? []) all.add(table);
  const allowed = new Set(scope.tables);
  if ([...all].some((table) => !allowed.has(table))) return undefined;
  const names = [...all].map(({ sql }) => sql);
  const [row] = await select<{ worth: boolean }>(
    runner,
    `SELECT sum(pg_relation_size(t)) > ${TRUNCATE_BYTES} AND
       bool_and(has_table_privilege(t, 'TRUNCATE') AND NOT row_security_active(t)) AS worth
     FROM unnest(ARRAY[${names.map(syntaxOf(runner).literal).join(', ')}]::regclass[]) t`,
  );
  return row?.worth ? { changes: [`TRUNCATE ${names.join(', ')}`] } : undefined;
}

/** In a cycle of foreign keys the referring rows cannot be deleted first, so SQLite gets temporary indexes. */
function withTemporaryIndexes(
  runner: QueryRunner,
  component: readonly StoredTable[],
  deletes: readonly string[],
): string[] {
  const { quote } = syntaxOf(runner);
  const indexes = component.flatMap(({ shortPath: path, sql, foreignKeys: references }) =>
    references
      .filter((key) => !path.includes('.') && component.some(({ name }) => name === key.table))
      .map((key) => `${sql} (${key.columns.map(quote).join(', ')})`),
  );
  return [
    ...indexes.map((index, at) => `CREATE INDEX typeorm_scenarios_${at} ON ${index}`),
    ...deletes,
    ...indexes.map((_, at) => `DROP INDEX typeorm_scenarios_${at}`),
  ];
}

/** Statements that empty these tables of the scope, inside a transaction. */
export async function emptyTablesScript(
  runner: QueryRunner,
  tables: readonly StoredTable[],
  scope: WriteScope,
): Promise<Script> {
  const {
    name: dialect,
    syntax: { withDeferredKeys: together },
  } = dialectOf(runner);
  const truncated = dialect === 'postgres' ? await truncateScript(runner, tables, scope) : undefined;
  if (truncated) return truncated;
  const chosen = new Set(tables);
  const referrers = ({ name }: StoredTable): StoredTable[] =>
    (referrersOf(scope.catalog).get(name) ?? [])
      .map(({ table }) => table)
      .filter((table) => chosen.has(table));
  return together(
    stronglyConnectedComponents(tables, referrers).flatMap((component) => {
      const deletes = component.map(({ sql }) => `DELETE FROM ${sql}`);
      return dialect === 'sqlite' ? withTemporaryIndexes(runner, component, deletes) : deletes;
    }),
  );
}
