import type { QueryRunner } from 'typeorm';
import { InputError, type Problem } from '../model/problem';
import { whereRowsExist, type WriteScope } from './scope';
import type { StoredTable } from '../dialects/catalog';
import { removalsOf, remove, requireTransactions, type Removal } from './clear';
import { syntaxOf } from '../dialects';
import {
  digestsOf,
  LEDGER,
  readLedger,
  subtractDigests,
  writeLedger,
  type Digests,
  type Ledger,
} from './ledger';
import { runScript } from '../dialects/script';

/** Going on would delete or change rows that are not ours. */
export class Refusal extends InputError {}

export interface ReplaceOptions {
  /** Rows that we did not write may go too, except those of kept tables. */
  readonly reset?: boolean;
  /** Notes the new rows as ours. A transaction that will be rolled back has no need to. */
  readonly record: boolean;
  /** The application's own code runs as rows are written. */
  readonly listeners?: boolean;
}

type Snapshot = ReadonlyMap<StoredTable, Digests>;

async function snapshot(runner: QueryRunner, tables: Iterable<StoredTable>): Promise<Snapshot> {
  const taken = new Map<StoredTable, Digests>([...tables].map((table) => [table, []]));
  for (const { table } of await whereRowsExist(
    runner,
    [...taken.keys()].map((each) => ({ table: each })),
  )) {
    taken.set(table, await digestsOf(runner, table));
  }
  return taken;
}

function refuse(foreign: ReadonlyMap<string, number>, kept: ReadonlySet<string>, how: string): void {
  const problems: Problem[] = [];
  if (foreign.size > 0) {
    const tables = [...foreign].map(([name, count]) => `${name} (${count} ${count === 1 ? 'row' : 'rows'})`);
    problems.push({
      cause: `${how} would delete or change rows that seed did not write, or that were changed since, in ${tables.toSorted().join(', ')}. Nothing was changed.`,
      fix: 'Pass --reset to give up those rows, list tables of reference data under `keep`, or use another database.',
    });
  }
  if (kept.size > 0) {
    problems.push({
      cause: `${how} would change ${[...kept].join(', ')}, which must be kept as it is. Nothing was changed.`,
      fix: 'Also list under `keep` the tables that it refers to, or whose triggers write to it.',
    });
  }
  if (problems.length > 0) throw new Refusal(problems);
}

async function checkRemovals(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
  ledger: Ledger | undefined,
): Promise<void> {
  const [foreign, kept] = [new Map<string, number>(), new Set<string>()];
  for (const { table, where } of removals) {
    if (scope.kept.has(table)) kept.add(table.name);
    else if (ledger) {
      const { length } = subtractDigests(await digestsOf(runner, table, where), ledger.get(table.ledgerKey));
      if (length > (foreign.get(table.name) ?? 0)) foreign.set(table.name, length);
    }
  }
  refuse(foreign, kept, 'Seeding');
}

function checkTriggers(
  scope: WriteScope,
  before: Snapshot,
  after: Snapshot,
  ledger: Ledger | undefined,
): void {
  const [foreign, kept] = [new Map<string, number>(), new Set<string>()];
  for (const [table, rows] of before) {
    const now = after.get(table) ?? [];
    if (scope.kept.has(table)) {
      if (now.length !== rows.length || subtractDigests(rows, now).length > 0) kept.add(table.name);
    } else if (ledger) {
      const { length } = subtractDigests(subtractDigests(rows, ledger.get(table.ledgerKey)), now);
      if (length > 0) foreign.set(table.name, length);
    }
  }
  refuse(foreign, kept, 'A trigger or a listener');
}

/** Outside the scope, a row is ours if it is new, unless it may be another's row that we changed. */
function oursAfter(before: Digests, after: Digests, ours: Digests | undefined): Digests {
  const foreign = subtractDigests(before, ours);
  return subtractDigests(foreign, after).length > 0
    ? subtractDigests(after, subtractDigests(after, ours))
    : subtractDigests(after, foreign);
}

/**
 * Empties the scope's tables and lets `fill` write to them, inside the runner's transaction. Throws
 * `Refusal` if that costs a row that is not ours; the caller must then roll back.
 */
export async function replaceRows<Result>(
  runner: QueryRunner,
  scope: WriteScope,
  { reset = false, record, listeners = false }: ReplaceOptions,
  fill: () => Promise<Result>,
): Promise<Result> {
  requireTransactions(scope);
  // Otherwise a row that arrives between our look and our delete would be lost, or taken for ours.
  const names = scope.tables.map(({ sql }) => sql);
  if (record && names.length > 0) await runScript(runner, { changes: syntaxOf(runner).lock(names) });

  const ledger = await readLedger(runner);
  const removals = await removalsOf(runner, scope);
  await checkRemovals(runner, scope, removals, reset ? undefined : ledger);

  // There is no telling what a trigger or a listener writes, so with any, every other table is watched.
  const reached = removals.map(({ table }) => table);
  const unbounded = listeners || [...scope.tables, ...reached].some(({ triggers }) => triggers?.length !== 0);
  const watched = new Set(unbounded ? scope.catalog.tables : reached);
  for (const table of watched) if (table.name.endsWith(LEDGER)) watched.delete(table);
  for (const table of scope.tables) watched.delete(table);
  const before = await snapshot(runner, watched);

  await remove(runner, scope, removals);
  const result = await fill();

  const after = await snapshot(runner, watched);
  checkTriggers(scope, before, after, reset ? undefined : ledger);
  if (record) {
    const next = new Map(ledger);
    for (const [{ ledgerKey }, rows] of await snapshot(runner, scope.tables)) next.set(ledgerKey, rows);
    for (const [table, rows] of after) {
      next.set(table.ledgerKey, oursAfter(before.get(table) ?? [], rows, ledger.get(table.ledgerKey)));
    }
    await writeLedger(runner, next);
  }
  return result;
}
