import type { QueryRunner } from 'typeorm';
import { InputError } from '../model/problem';
import type { Suite } from '../read/suite';
import { referrersOf, whereRowsExist, type WriteScope } from './scope';
import type { StoredTable } from '../dialects/catalog';
import { syntaxOf } from '../dialects';
import { emptyTablesScript } from './empty';
import { mappingOf } from './mapping';
import { runScript } from '../dialects/script';

/** Rows that clearing deletes or changes: all of the table's, or those that meet `where`. */
export interface Removal {
  readonly table: StoredTable;
  readonly where?: string;
  /** The rows stay, with these columns set to NULL. */
  readonly nulls?: readonly string[];
}

/** What emptying the tables would take: their rows, then the rows elsewhere that refer to those, and so on. */
export async function removalsOf(runner: QueryRunner, { catalog, tables }: WriteScope): Promise<Removal[]> {
  const { quote } = syntaxOf(runner);
  const list = (columns: readonly string[]): string => columns.map(quote).join(', ');
  const emptied = new Set(tables);
  const found: Removal[] = [];
  let round = await whereRowsExist<Removal & { path: readonly StoredTable[] }>(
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
    round = await whereRowsExist(runner, next);
  }
  return found;
}

export async function remove(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
): Promise<void> {
  const { quote } = syntaxOf(runner);
  for (const { table, where, nulls } of removals.toReversed()) {
    if (where === undefined) continue;
    const cleared = nulls?.map((column) => `${quote(column)} = NULL`).join(', ');
    await runner.query(
      `${cleared ? `UPDATE ${table.sql} SET ${cleared}` : `DELETE FROM ${table.sql}`} WHERE ${where}`,
    );
  }
  const empty = async (some: readonly Removal[]): Promise<void> => {
    if (some.length > 0)
      await runScript(
        runner,
        await emptyTablesScript(
          runner,
          some.map(({ table }) => table),
          scope,
        ),
      );
  };
  await empty(removals.filter(({ where }) => where === undefined));
  // Triggers on delete may have put rows into tables that were just emptied.
  if (removals.some(({ table }) => table.triggers?.length !== 0))
    await empty(
      await whereRowsExist(
        runner,
        scope.tables.map((table) => ({ table })),
      ),
    );
}

export function requireTransactions({ tables }: WriteScope): void {
  const problems = tables
    .filter(({ transactional }) => !transactional)
    .map(({ name, sql }) => ({
      cause: `Table ${name} has an engine without transactions, so changes to it could not be rolled back.`,
      fix: `Convert it with ALTER TABLE ${sql} ENGINE = InnoDB, or list it under \`keep\`.`,
    }));
  if (problems.length > 0) throw new InputError(problems);
}

/** Empties the state's tables, whoever wrote their rows. This is for a transaction that will be rolled back. */
export async function clearState(runner: QueryRunner, suite: Suite): Promise<void> {
  const { scope } = await mappingOf(runner, suite);
  requireTransactions(scope);
  await remove(runner, scope, await removalsOf(runner, scope));
}
