import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../dialects';
import type { StoredTable } from '../dialects/catalog';
import { runScript } from '../dialects/script';
import type { TableActivity } from '../dialects/storage';
import { affectedRows, aroundQueries } from '../typeorm/queries';
import { deleteOrder, emptiedBy, isCycle, removeChosenRows, type Removal } from './clear';
import { isLedger } from '../read/ledger';
import type { Damage } from './refusal';
import { referrersOf, type WriteScope } from './scope';
import { attempt } from './transaction';
import type { TableTrigger } from './triggers';

// Rows that the role cannot read have no digests. What a write does to them is learnt from the server's counters,
// and where there are none, any way to reach them counts as damage.

type Activity = ReadonlyMap<string, TableActivity>;

export interface UnseenWatch {
  readonly runner: QueryRunner;
  readonly scope: WriteScope;
  readonly removals: readonly Removal[];
  readonly firing: readonly TableTrigger[];
  readonly damage: Damage;
}

/** How many of a table's changed rows its digests account for. */
export type Explained = (table: StoredTable) => number;

function addCounted(
  { scope, damage }: UnseenWatch,
  before: Activity,
  after: Activity,
  explained: Explained,
): void {
  for (const [path, { changes, files }] of after) {
    const [was, table] = [before.get(path) ?? { changes: 0, files }, scope.catalog.find(path)];
    const seen = table ? explained(table) : 0;
    if (seen === Infinity || isLedger(path)) continue;
    const [name, hidden] = [table?.name ?? path, changes - was.changes - seen];
    if (files === was.files && hidden <= 0) continue;
    if (table && scope.kept.has(table)) damage.kept.add(name);
    else if (files !== was.files)
      damage.unseen.add(`${name}, which the role cannot read and a trigger truncates`);
    else damage.count(table?.readable === 'all' ? name : `${name}, hidden from the role`, hidden);
  }
}

function addReachable(
  { scope: { catalog }, removals, firing, damage }: UnseenWatch,
  isCounted: boolean,
): void {
  const triggered = firing.flatMap(({ reach }) => [...reach.tables]);
  for (const { name } of triggered.filter(({ foreign }) => foreign))
    damage.unseen.add(`${name}, which is on another server`);
  if (isCounted) return;
  const referring = removals
    .flatMap(({ table }) => referrersOf(catalog).get(table.name) ?? [])
    .map(({ table }) => table);
  for (const { name, readable } of [...referring, ...triggered])
    if (readable !== 'all') damage.unseen.add(`${name}, which the role cannot read`);
}

/** Triggers that we cannot read may write anywhere. If the session changed more rows than we did, they have. */
async function countingSession<Result>(watch: UnseenWatch, work: () => Promise<Result>): Promise<Result> {
  const { runner, scope, firing, damage } = watch;
  const { countChanges } = dialectOf(runner).storage;
  const isBlind = scope.catalog.partial || scope.catalog.tables.some(({ readable }) => readable !== 'all');
  if (!isBlind || !firing.some(({ reach }) => reach.opaque)) return work();
  let expected = (await countChanges?.(runner)) ?? 0;
  const tally = async (sql: string, run: () => Promise<unknown>): Promise<unknown> => {
    const answer = await run();
    if (/^\s*(?:UPDATE|DELETE)\b/i.test(sql)) expected += affectedRows(answer);
    return answer;
  };
  const result = await aroundQueries(runner, tally, work);
  if (((await countChanges?.(runner)) ?? Infinity) > expected)
    damage.unseen.add('tables that the role cannot read, through a trigger that it cannot read either');
  return result;
}

/** Does the work, and adds to the damage what it did to rows that no digest covers. */
export async function watchUnseen<Result>(
  watch: UnseenWatch,
  work: () => Promise<Result>,
  explained: Explained,
): Promise<Result> {
  const { runner } = watch;
  const { readActivity } = dialectOf(runner).storage;
  const before = await readActivity?.(runner);
  addReachable(watch, before !== undefined);
  if (!before) return countingSession(watch, work);
  const result = await work();
  addCounted(watch, before, (await readActivity?.(runner)) ?? new Map(), explained);
  return result;
}

/**
 * Where tables are emptied with foreign keys off, a row in a table that the role cannot list would be left dangling.
 * A trial with the keys on reveals one, unless its key cascades or leads into a cycle.
 */
export async function addUnlistedReferrers(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
  damage: Damage,
): Promise<void> {
  const { isStillReferenced, emptyTables } = dialectOf(runner).storage;
  if (!isStillReferenced || !scope.catalog.partial || removals.length === 0) return;
  let current = '';
  const outcome = await attempt(
    runner,
    async () => {
      await removeChosenRows(runner, removals);
      for (const component of deleteOrder(scope, emptiedBy(removals))) {
        const first = isCycle(component) ? undefined : component[0];
        current = first?.name ?? '';
        await (first
          ? runner.query(`DELETE FROM ${first.sql}`)
          : runScript(runner, await emptyTables(runner, [component], undefined)));
      }
    },
    'undo',
  );
  if ('error' in outcome && current !== '' && isStillReferenced(outcome.error))
    damage.unseen.add(`a table that refers to ${current}, and that the role cannot list`);
}
