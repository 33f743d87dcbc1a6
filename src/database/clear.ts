import type { QueryRunner } from 'typeorm';
import { groupBy, memo } from '../model/memo';
import { InputError } from '../model/problem';
import type { Suite } from '../read/suite';
import { withRows, type Catalog, type Scope, type StoredTable } from './catalog';
import { syntaxOf } from './dialects';
import { layoutOf } from './layout';
import { runScript } from './script';

/** Rows that clearing deletes or changes: all of the table's, or those that meet `where`. */
export interface Removal {
  readonly table: StoredTable;
  readonly where?: string;
  /** The rows stay, with these columns set to NULL. */
  readonly nulls?: readonly string[];
}

const referrersOf = memo((catalog: Catalog) =>
  groupBy(
    [...catalog.tables.values()].flatMap((table) => table.references.map((key) => ({ table, key }))),
    ({ key }) => key.table,
  ),
);

/** What emptying the tables would take: their rows, then the rows elsewhere that refer to those, and so on. */
export async function removalsOf(runner: QueryRunner, { catalog, tables }: Scope): Promise<Removal[]> {
  const { quote } = syntaxOf(runner);
  const list = (columns: readonly string[]): string => columns.map(quote).join(', ');
  const emptied = new Set(tables);
  const found: Removal[] = [];
  let round = await withRows<Removal & { path: readonly StoredTable[] }>(
    runner,
    tables.map((table) => ({ table, path: [] })),
  );
  while (round.length > 0) {
    found.push(...round);
    const next = round.flatMap(({ table: parent, where = 'TRUE', nulls, path }) =>
      (nulls ? [] : (referrersOf(catalog).get(parent.name) ?? []))
        .filter(({ table }) => !emptied.has(table) && !path.includes(table))
        .map(({ table, key }) => ({
          table,
          where: `(${list(key.columns)}) IN (SELECT ${list(key.references)} FROM ${parent.sql} WHERE ${where})`,
          nulls: key.setsNull ? key.columns : undefined,
          path: [...path, table],
        })),
    );
    round = await withRows(runner, next);
  }
  return found;
}

/** Deletes, and never truncates: MySQL would commit. */
export async function remove(runner: QueryRunner, removals: readonly Removal[]): Promise<void> {
  const { quote, together } = syntaxOf(runner);
  for (const { table, where, nulls } of removals.toReversed()) {
    if (where === undefined) continue;
    const cleared = nulls?.map((column) => `${quote(column)} = NULL`).join(', ');
    await runner.query(
      `${cleared ? `UPDATE ${table.sql} SET ${cleared}` : `DELETE FROM ${table.sql}`} WHERE ${where}`,
    );
  }
  const whole = removals.filter(({ where }) => where === undefined);
  if (whole.length > 0)
    await runScript(runner, together(whole.map(({ table }) => `DELETE FROM ${table.sql}`)));
}

export function requireTransactions({ tables }: Scope): void {
  const problems = tables
    .filter(({ transactional }) => !transactional)
    .map(({ name, sql }) => ({
      cause: `Table ${name} has an engine without transactions, so changes to it could not be rolled back.`,
      fix: `Convert it with ALTER TABLE ${sql} ENGINE = InnoDB, or list it under \`keep\`.`,
    }));
  if (problems.length > 0) throw new InputError(problems);
}

/** Triggers on delete may put rows back into tables that were just emptied. */
export async function removeAfterTriggers(
  runner: QueryRunner,
  scope: Scope,
  done: readonly Removal[],
): Promise<void> {
  if (!done.some(({ table }) => table.triggers)) return;
  await remove(
    runner,
    await withRows(
      runner,
      scope.tables.map((table) => ({ table })),
    ),
  );
}

/** Empties the state's tables, whoever wrote their rows. This is for a transaction that will be rolled back. */
export async function clearState(runner: QueryRunner, suite: Suite): Promise<void> {
  const { scope } = await layoutOf(runner, suite);
  requireTransactions(scope);
  const removals = await removalsOf(runner, scope);
  await remove(runner, removals);
  await removeAfterTriggers(runner, scope, removals);
}
