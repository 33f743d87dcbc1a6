import type { QueryRunner } from 'typeorm';
import { dialectOf, syntaxOf } from '../dialects';
import type { StoredForeignKey, StoredTable } from '../dialects/catalog';
import { runScript } from '../dialects/script';
import { stronglyConnectedComponents } from './components';
import { referrersOf, whereRowsExist, withReferrers, type WriteScope } from './scope';

/** Rows that clearing deletes or changes: all of the table's, or those that meet `where`. */
export interface Removal {
  readonly table: StoredTable;
  readonly where?: string;
  /** The rows stay, with these columns set to NULL. */
  readonly nulls?: readonly string[];
}

/** The condition on the rows that refer, by this key, to the removed ones. */
function referringTo(runner: QueryRunner, { table, where }: Removal, key: StoredForeignKey): string {
  const list = (columns: readonly string[]): string => columns.map(syntaxOf(runner).quote).join(', ');
  const removed = `(${where ?? 'TRUE'}) AND ${key.parentFilter ?? 'TRUE'}`;
  const parents = `SELECT ${list(key.references)} FROM ${table.sql} WHERE ${removed}`;
  return `${key.childFilter ?? 'TRUE'} AND (${list(key.columns)}) IN (${parents})`;
}

/** The columns that become NULL when the parent goes. Any other default would refer to a row that goes too. */
function nulledBy(
  { onDelete, columns }: StoredForeignKey,
  table: StoredTable,
): readonly string[] | undefined {
  const nulled = onDelete && (onDelete.columns ?? columns);
  const hasDefault = table.columns.some(
    ({ name, default: value = 'NULL' }) => nulled?.includes(name) && !/^NULL\b/i.test(value),
  );
  return onDelete?.sets === 'default' && hasDefault ? undefined : nulled;
}

function addedRows({ extended = new Map() }: WriteScope): Removal[] {
  return Array.from(extended, ([table, where]) => ({ table, where }));
}

/**
 * What deleting these rows would take: the rows themselves, then the readable rows elsewhere that refer to those,
 * and so on. By default it starts from all the rows of the scope's tables, and those added to the extended ones.
 */
export async function removalsOf(
  runner: QueryRunner,
  scope: WriteScope,
  start: readonly Removal[] = [...scope.tables.map((table) => ({ table })), ...addedRows(scope)],
): Promise<Removal[]> {
  const { catalog } = scope;
  const emptied = new Set(start.flatMap(({ table, where }) => (where === undefined ? [table] : [])));
  const found: Removal[] = [];
  let round = await whereRowsExist<Removal & { path: readonly StoredTable[] }>(
    runner,
    start.map((removal) => ({ ...removal, path: [] })),
  );
  while (round.length > 0) {
    found.push(...round);
    const next = round.flatMap((parent) =>
      (parent.nulls ? [] : (referrersOf(catalog).get(parent.table.name) ?? []))
        .filter(
          ({ table }) => !emptied.has(table) && !parent.path.includes(table) && table.readable !== 'none',
        )
        .map(({ table, key }) => ({
          table,
          where: referringTo(runner, parent, key),
          nulls: nulledBy(key, table),
          path: [...parent.path, table],
        })),
    );
    round = await whereRowsExist(runner, next);
  }
  return found;
}

/** The tables' cycles of foreign keys, with referring tables before those that they refer to. */
export function deleteOrder({ catalog }: WriteScope, tables: readonly StoredTable[]): StoredTable[][] {
  const chosen = new Set(tables);
  return stronglyConnectedComponents(tables, ({ name }) =>
    (referrersOf(catalog).get(name) ?? []).map(({ table }) => table).filter((table) => chosen.has(table)),
  );
}

/** For one of `deleteOrder`'s components. A table that refers to itself is a cycle too. */
export function isCycle(component: readonly StoredTable[]): boolean {
  return component.some(({ foreignKeys }) =>
    foreignKeys.some(({ table }) => component.some(({ name }) => name === table)),
  );
}

export async function emptyTables(
  runner: QueryRunner,
  scope: WriteScope,
  tables: readonly StoredTable[],
): Promise<void> {
  if (tables.length === 0) return;
  const allowed = new Set(scope.tables);
  const reached = withReferrers(scope.catalog, tables);
  const closed = reached.every((table) => allowed.has(table)) ? reached : undefined;
  await runScript(
    runner,
    await dialectOf(runner).storage.emptyTables(runner, deleteOrder(scope, tables), closed),
  );
}

/** Carries out the removals that have a `where`, referring rows first. */
export async function removeChosenRows(runner: QueryRunner, removals: readonly Removal[]): Promise<void> {
  const { quote } = syntaxOf(runner);
  for (const { table, where, nulls } of removals.toReversed()) {
    if (where === undefined) continue;
    const cleared = nulls?.map((column) => `${quote(column)} = NULL`).join(', ');
    const statement = cleared ? `UPDATE ${table.sql} SET ${cleared}` : `DELETE FROM ${table.sql}`;
    await runner.query(`${statement} WHERE ${where}`);
  }
}

/** This goes first, with the rows that refer to them, since they may refer to rows of the emptied tables in turn. */
export async function removeAddedRows(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
): Promise<void> {
  const start = addedRows(scope).filter(({ table }) => removals.some((each) => each.table === table));
  await removeChosenRows(runner, await removalsOf(runner, scope, start));
}

/** The tables that the removals leave with no rows. */
export function emptiedBy(removals: readonly Removal[]): StoredTable[] {
  return removals.flatMap(({ table, where }) => (where === undefined ? [table] : []));
}

export async function remove(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
): Promise<void> {
  await removeChosenRows(runner, removals);
  await emptyTables(runner, scope, emptiedBy(removals));
}

/**
 * The same as `remove`, for tables whose triggers write to others with foreign keys. A trigger may add rows that refer
 * to the next table, or delete rows that others refer to, and then the keys must act as they do for the application.
 */
export async function removeInSteps(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
): Promise<void> {
  // With the keys on, a cascade could reach a table that the role cannot list.
  const wantsKeys = dialectOf(runner).storage.emptiesUnchecked && !scope.catalog.partial;
  await removeChosenRows(runner, removals);
  for (const component of deleteOrder(scope, emptiedBy(removals))) {
    const where = wantsKeys && !isCycle(component) ? 'TRUE' : undefined;
    const start = component.map((table) => ({ table, where }));
    await remove(runner, scope, await removalsOf(runner, scope, start));
  }
}
