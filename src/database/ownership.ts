import type { QueryRunner } from 'typeorm';
import { syntaxOf } from '../dialects';
import type { StoredTable } from '../dialects/catalog';
import { runScript } from '../dialects/script';
import { removalsOf, type Removal } from './clear';
import { digestsOf, isLedger, readLedger, subtractDigests, type Digests, type Ledger } from '../read/ledger';
import { writeLedger } from './ledger';
import { Damage, Refusal, refuseDamage } from './refusal';
import { replaceRows, requireReversible, type Filling, type Guard } from './replace';
import { tablesWithRows, withReferrers, writtenTables, type WriteScope } from './scope';
import { triggersOn } from './triggers';
import { addUnlistedReferrers, watchUnseen } from './unseen';

type Snapshot = ReadonlyMap<StoredTable, Digests>;

/** The same, by the tables' names in the ledger, so that it outlasts a catalog. */
export type StoredSnapshot = ReadonlyMap<string, Digests>;

/** A block of tests in commit mode. */
export interface TestRun {
  /** The other tables as its last load left them. Rows that have been added since are the tests' own. */
  readonly since?: StoredSnapshot;
  /** More loads will follow. */
  readonly ongoing: boolean;
}

export interface OwnershipOptions {
  /** Rows that we did not write may go too, except those of kept tables. */
  readonly reset?: boolean;
  /** Notes the new rows as ours. A transaction that will be rolled back has no need to. */
  readonly record: boolean;
  /** The application's own code runs as rows are written. */
  readonly listeners?: boolean;
  /** The write may reach any table, whatever the scope's own triggers and keys. */
  readonly watchesAll?: boolean;
  readonly testRun?: TestRun;
}

export interface Replaced<Result> {
  readonly result: Result;
  /** The rows that were not ours and that `reset` gave up, counted by table. */
  readonly discarded: ReadonlyMap<string, number>;
  /** For `TestRun.since`. */
  readonly bystanders: StoredSnapshot;
}

/** The ledger has this entry while tests run in commit mode. No table can have the name. */
const RUNNING = '';

async function snapshot(runner: QueryRunner, tables: readonly StoredTable[]): Promise<Snapshot> {
  const taken = new Map<StoredTable, Digests>(tables.map((table) => [table, []]));
  for (const table of await tablesWithRows(runner, tables)) taken.set(table, await digestsOf(runner, table));
  return taken;
}

function byName(taken: Snapshot): StoredSnapshot {
  return new Map([...taken].map(([{ ledgerKey }, rows]) => [ledgerKey, rows]));
}

/** Outside the scope, a row is ours if it is new, unless it may be another's row that was changed. */
function oursAfter(before: Digests, after: Digests, ours: Digests | undefined): Digests {
  const foreign = subtractDigests(before, ours);
  return subtractDigests(foreign, after).length > 0
    ? subtractDigests(after, subtractDigests(after, ours))
    : subtractDigests(after, foreign);
}

/** The ledger with all the rows of the state's tables as ours, and those that are new in the others. */
async function adopt(
  runner: QueryRunner,
  scope: WriteScope,
  ledger: Ledger,
  before: StoredSnapshot,
  after: Snapshot,
): Promise<Map<string, Digests>> {
  const next = new Map(ledger);
  for (const [{ ledgerKey }, rows] of await snapshot(runner, scope.tables)) next.set(ledgerKey, rows);
  for (const [table, rows] of after) {
    const was = before.get(table.ledgerKey);
    if (was) next.set(table.ledgerKey, oursAfter(was, rows, ledger.get(table.ledgerKey)));
  }
  return next;
}

/** The readable tables outside the scope that the write could reach. */
function bystandersOf(
  scope: WriteScope,
  removals: readonly Removal[],
  { listeners, watchesAll, testRun }: OwnershipOptions,
): StoredTable[] {
  const { catalog } = scope;
  const [own, tables] = [new Set(scope.tables), writtenTables(scope)];
  const cascading =
    testRun || removals.some(({ table }) => !own.has(table)) ? withReferrers(catalog, tables) : tables;
  // There is no telling what a trigger or a listener writes, so with any, every other table is watched.
  const reached =
    watchesAll || listeners || triggersOn(catalog, cascading).length > 0 ? catalog.tables : cascading;
  return reached.filter(
    (table) => !own.has(table) && !isLedger(table.name) && table.readable !== 'none' && !table.foreign,
  );
}

function addChanges(
  damage: Damage,
  { kept }: WriteScope,
  ledger: Ledger,
  before: Snapshot,
  after: Snapshot,
): void {
  for (const [table, rows] of before) {
    const now = after.get(table) ?? [];
    if (!kept.has(table))
      damage.count(
        table.name,
        subtractDigests(subtractDigests(rows, ledger.get(table.ledgerKey)), now).length,
      );
    else if (now.length !== rows.length || subtractDigests(rows, now).length > 0) damage.kept.add(table.name);
  }
}

function explainInterruption(error: unknown, ledger: Ledger): unknown {
  if (!(error instanceof Refusal) || !ledger.has(RUNNING)) return error;
  const cause =
    'Tests in commit mode are running on this database, or were stopped before they could clean up.';
  const fix = "If nothing else has written here since, those rows are the tests', and --reset is safe.";
  return new Refusal([...error.problems, { cause, fix }]);
}

/**
 * Empties the scope's tables and fills them, inside the runner's transaction. Throws `Refusal` if that costs a row
 * that is not ours; the caller must then roll back.
 */
export async function replaceOwnRows<Result>(
  runner: QueryRunner,
  scope: WriteScope,
  options: OwnershipOptions,
  filling: Filling<Result>,
): Promise<Replaced<Result>> {
  const { reset = false, record, testRun } = options;
  // Otherwise a row that arrives between our look and our delete would be lost, or taken for ours.
  const names = writtenTables(scope).map(({ sql }) => sql);
  if (record && names.length > 0) await runScript(runner, { changes: syntaxOf(runner).lock(names) });

  const removals = await removalsOf(runner, scope);
  requireReversible(scope, removals, filling);
  const bystanders = bystandersOf(scope, removals, options);
  const before = await snapshot(runner, bystanders);
  const stored = await readLedger(runner);
  const ledger = testRun?.since ? await adopt(runner, scope, stored, testRun.since, before) : stored;

  const direct = new Damage();
  const removed = new Map<StoredTable, number>();
  for (const { table, where } of removals) {
    const rows = await digestsOf(runner, table, where);
    removed.set(table, rows.length);
    if (scope.kept.has(table)) direct.kept.add(table.name);
    else direct.count(table.name, subtractDigests(rows, ledger.get(table.ledgerKey)).length);
  }
  await addUnlistedReferrers(runner, scope, removals, direct);
  try {
    refuseDamage(runner.connection, direct, 'Seeding', reset);
  } catch (error) {
    throw testRun?.since ? error : explainInterruption(error, ledger);
  }

  let [after, damage] = [before, direct];
  const explained = (table: StoredTable): number => {
    const isOwn = scope.tables.includes(table);
    if (table.readable === 'all' && (isOwn || before.has(table))) return Infinity;
    return isOwn
      ? (removed.get(table) ?? 0)
      : subtractDigests(before.get(table) ?? [], after.get(table)).length;
  };
  const guard: Guard = async (firing, work) => {
    damage = new Damage();
    const watched = async (): ReturnType<typeof work> => {
      const result = await work();
      after = await snapshot(runner, bystanders);
      return result;
    };
    const result = await watchUnseen({ runner, scope, removals, firing, damage }, watched, explained);
    addChanges(damage, scope, ledger, before, after);
    const actor =
      firing.length > 0 || options.listeners ? 'A trigger, a listener or a foreign key' : 'Seeding';
    refuseDamage(runner.connection, damage, actor, reset);
    return result;
  };
  const result = await replaceRows(runner, scope, removals, filling, guard);

  if (record) {
    const next = await adopt(runner, scope, ledger, byName(before), after);
    await writeLedger(runner, next.set(RUNNING, testRun?.ongoing ? ['running'] : []));
  }
  for (const [table, rows] of direct.foreign) damage.count(table, rows);
  return { result, discarded: damage.foreign, bystanders: byName(after) };
}
