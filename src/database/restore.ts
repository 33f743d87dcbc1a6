import type { QueryRunner } from 'typeorm';
import { casesByName } from '../model/case';
import { analyze } from '../analyze/analyze';
import { dialectOf, syntaxOf } from '../dialects';
import type { StoredTable } from '../dialects/catalog';
import { runScript } from '../dialects/script';
import { entry } from '../model/memo';
import type { Group } from '../model/plan';
import type { Suite } from '../read/suite';
import { removalsOf, removeChosenRows, type Removal } from './clear';
import { batchesOf } from './insert';
import { mappingOf, type SchemaMapping } from './mapping';
import { whereRowsExist } from './scope';
import type { TableRows } from './table-rows';
import { readZones, type Zones } from './time-zones';
import { fireDeferred } from './triggers';

/** Putting rows back fires triggers too, as when a counter's update is audited. Some never let it end. */
const MAX_ROUNDS = 4;

/** A row as it was written: each value as SQL, by the database's name for its column. */
type WrittenRow = ReadonlyMap<string, string>;

type Cell = readonly [column: string, value: string];

interface Context {
  readonly runner: QueryRunner;
  readonly mapping: SchemaMapping;
  readonly zones: Zones;
}

/** The tables that the group's cases search, and the columns that they read, by the database's names. */
function readBy({ cases }: Group, { model }: Suite, mapping: SchemaMapping): Map<StoredTable, Set<string>> {
  const read = new Map<StoredTable, Set<string>>();
  const steps = cases.flatMap(({ name }) => casesByName(model).get(name)?.steps ?? []);
  for (const [table, columns] of analyze({ steps }).tables) {
    const { stored, named } = mapping.target(table);
    if (mapping.scope.kept.has(stored)) continue;
    const names = entry(read, stored, () => new Set());
    for (const column of columns) names.add(named.get(column)?.stored.name ?? column);
  }
  return read;
}

function writtenRows(
  { runner, zones }: Context,
  written: readonly TableRows[],
  table: StoredTable,
): WrittenRow[] {
  const { literal } = syntaxOf(runner);
  return written
    .filter(({ target }) => target.stored === table)
    .flatMap((content) => [...batchesOf(runner, content, zones)])
    .flatMap(({ columns, rows }) =>
      rows.map((row) => {
        const cells = columns.map(
          ({ name, wrap = (sql: string) => sql }, at) => [name, wrap(literal(row[at] ?? null))] as const,
        );
        return new Map(cells);
      }),
    );
}

/** The condition that finds these rows, if each was written with its primary key. */
function byKey(
  { runner }: Context,
  { primaryKey }: StoredTable,
  rows: readonly WrittenRow[],
): string | undefined {
  if (rows.length === 0) return 'FALSE';
  if (primaryKey.length === 0 || rows.some((row) => primaryKey.some((name) => !row.has(name))))
    return undefined;
  const keys = rows.map((row) => `(${primaryKey.map((name) => row.get(name)).join(', ')})`);
  return `(${primaryKey.map(syntaxOf(runner).quote).join(', ')}) IN (${keys.join(', ')})`;
}

/** Returns whether there were any. */
async function deleteAddedRows(
  context: Context,
  written: readonly TableRows[],
  tables: Iterable<StoredTable>,
): Promise<boolean> {
  const added = [...tables].flatMap((table): Removal[] => {
    const planned = byKey(context, table, writtenRows(context, written, table));
    const notGiven = context.mapping.scope.extended?.get(table) ?? 'TRUE';
    return planned === undefined ? [] : [{ table, where: `NOT (${planned}) AND ${notGiven}` }];
  });
  const removals = await removalsOf(context.runner, context.mapping.scope, added);
  await removeChosenRows(context.runner, removals);
  return removals.length > 0;
}

/**
 * Updates only rows that differ, since an update fires triggers too, and returns whether any did. With `setsClock`, a
 * trigger that stamps a row with the current time stamps it with the planned one, where the database allows that.
 */
async function restoreCells(
  context: Context,
  content: TableRows,
  columns: ReadonlySet<string>,
  setsClock: boolean,
): Promise<boolean> {
  const { runner } = context;
  const { quote } = syntaxOf(runner);
  const setClock = setsClock ? dialectOf(runner).storage.setClock : undefined;
  const { stored: table, columns: targets } = content.target;
  const kindOf = (name: string): string | undefined => targets.get(name)?.column?.domain.kind;
  const differs = ([name, value]: Cell): string => {
    if (value === 'NULL') return `${quote(name)} IS NOT NULL`;
    // A case can ask of such a column only whether it is NULL, and its type may have no `<>`.
    return `${quote(name)} IS NULL${kindOf(name) === 'opaque' ? '' : ` OR ${quote(name)} <> ${value}`}`;
  };
  const isTime = ([name, value]: Cell): boolean =>
    value !== 'NULL' && (kindOf(name) === 'timestamp' || kindOf(name) === 'date');

  const updates = writtenRows(context, [content], table).flatMap((row) => {
    const key = byKey(context, table, [row]);
    const cells = [...row].filter(([name]) => columns.has(name) && !table.primaryKey.includes(name));
    if (!key || cells.length === 0) return [];
    const set = cells.map(([name, value]) => `${quote(name)} = ${value}`).join(', ');
    const timed = setClock
      ? cells.filter(isTime).map((cell) => ({ tested: [cell], clock: setClock(cell[1]) }))
      : [];
    return [...timed, { tested: cells, clock: {} }].map(({ tested, clock }) => ({
      table,
      set,
      clock,
      where: `${key} AND (${tested.map(differs).join(' OR ')})`,
    }));
  });
  const needed = await whereRowsExist(runner, updates);
  for (const { set, where, clock } of needed)
    await runScript(runner, { ...clock, changes: [`UPDATE ${table.sql} SET ${set} WHERE ${where}`] });
  return needed.length > 0;
}

/**
 * Undoes what triggers have done to the state so far. Before an insert stage, it deletes the rows that they added to
 * its tables. After the last, it does so for the tables that cases search, and puts back the cells that cases read.
 */
export async function restorePlan(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  { written, next }: Record<'written' | 'next', readonly TableRows[]>,
): Promise<void> {
  const context = { runner, mapping: await mappingOf(runner, suite), zones: await readZones(runner, suite) };
  if (next.length > 0) {
    await deleteAddedRows(context, written, new Set(next.map(({ target }) => target.stored)));
    return;
  }
  const read = readBy(group, suite, context.mapping);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    let changed = await deleteAddedRows(context, written, read.keys());
    // Children first, since their triggers keep the totals of their parents.
    for (const content of written.toReversed()) {
      const columns = read.get(content.target.stored);
      if (columns && (await restoreCells(context, content, columns, round > 0))) changed = true;
    }
    if (!changed) return;
    await fireDeferred(runner);
  }
  await deleteAddedRows(context, written, read.keys());
}
