import type { QueryRunner } from 'typeorm';
import { casesByName } from '../model/case';
import { memo } from '../model/memo';
import type { Group } from '../model/plan';
import { InputError } from '../model/problem';
import type { Suite } from '../read/suite';
import { aroundQueries } from '../typeorm/queries';
import { explainAccess } from './access';
import { withBlame } from './blame';
import { removalsOf } from './clear';
import { Disagreement, rejection } from './disagreement';
import { loadGroup } from './load';
import { mappingOf } from './mapping';
import { refreshStatements } from './materialized-views';
import { replaceOwnRows, type OwnershipOptions, type Replaced, type StoredSnapshot } from './ownership';
import { hasIrreversible, irreversibleReach } from './reach';
import { replaceRows, requireReversible, type Filling, type Remedy } from './replace';
import { restorePlan } from './restore';
import { moveSequences } from './sequences';
import { tableRowsOf, type TableRows } from './table-rows';
import { attempt } from './transaction';
import { fireDeferred, triggersOn } from './triggers';
import { writtenTables } from './scope';

export interface StateOptions {
  /** Runs the application's insert listeners and subscribers. Default: false. */
  readonly listeners?: boolean;
  /** Fails unless the group's cases hold. Tests do without, since each proves its own case. Default: true. */
  readonly verify?: boolean;
}

/** By group, the remedy that its last load for tests ended with. Later loads start there, and prove nothing. */
const remedies = memo((_suite: Suite) => new Map<number, Remedy>());

async function fillingOf(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  { listeners, verify = true }: StateOptions,
): Promise<Filling<Group>> {
  const mapping = await mappingOf(runner, suite);
  const { catalog } = mapping.scope;
  const hasTriggers = triggersOn(catalog, writtenTables(mapping.scope)).length > 0;
  const from = verify ? undefined : remedies(suite).get(group.id);
  // Tests may use only some of the scenarios that the plan was solved for.
  const known = verify
    ? group
    : { ...group, cases: group.cases.filter(({ name }) => casesByName(suite.model).has(name)) };

  const load: Filling<Group>['write'] = (remedy, onAccepted) => {
    if (!remedy) return loadGroup(runner, suite, known, { listeners, verify });
    if (!verify) remedies(suite).set(group.id, remedy);
    // The rows that triggers insert need free ids.
    const afterStage = (written: readonly TableRows[]): Promise<void> => moveSequences(runner, written);
    const betweenStages = async (
      written: readonly TableRows[],
      next: readonly TableRows[],
    ): Promise<void> => {
      if (next.length === 0) await fireDeferred(runner).then(onAccepted);
      if (remedy.restores) await restorePlan(runner, suite, known, { written, next });
    };
    return loadGroup(runner, suite, known, { listeners, verify: !from, betweenStages, afterStage });
  };
  const stopIrreversible = (sql: string, run: () => Promise<unknown>): Promise<unknown> => {
    const reason = irreversibleReach(catalog, sql);
    if (reason === undefined) return run();
    const fix = 'Give the table an engine with transactions, or leave `listeners` off.';
    throw new InputError([{ cause: `A listener's statement could not be rolled back: ${reason}.`, fix }]);
  };
  return {
    tables: hasTriggers ? tableRowsOf(group.rows, mapping).map(({ target }) => target.stored) : [],
    from,
    write: (...given) =>
      listeners && hasIrreversible(catalog)
        ? aroundQueries(runner, stopIrreversible, () => load(...given))
        : load(...given),
  };
}

/** Runs `replace`, and then brings up to date what derives from the state. */
async function writeGroup<Result>(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  options: StateOptions,
  replace: (filling: Filling<Group>) => Promise<Result>,
): Promise<Result> {
  const { scope } = await mappingOf(runner, suite);
  const once = async (): Promise<Result> => replace(await fillingOf(runner, suite, group, options));
  const forTests = async (): Promise<Result> => {
    const outcome = await attempt(runner, once);
    if ('result' in outcome) return outcome.result;
    // A case that no remedy saves must fail only its own test, so the last remedy is used again with no proof.
    if (outcome.error instanceof Disagreement) return once();
    throw outcome.error;
  };
  const isFirstPastTriggers =
    options.verify === false &&
    !remedies(suite).has(group.id) &&
    triggersOn(scope.catalog, writtenTables(scope)).length > 0;
  const result = await (isFirstPastTriggers ? forTests() : once()).catch((error: unknown) =>
    Promise.reject(explainAccess(runner, scope, error)),
  );
  for (const statement of refreshStatements(scope)) await runner.query(statement).catch(rejection(statement));
  return result;
}

/** Makes the group's state the database's, inside the runner's transaction, unless that costs a row that is not ours. */
export async function replaceOwnState(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  options: StateOptions & OwnershipOptions,
): Promise<Replaced<Group>> {
  const { scope } = await mappingOf(runner, suite);
  return writeGroup(runner, suite, group, options, (filling) =>
    replaceOwnRows(runner, scope, options, filling),
  );
}

/** The same, whoever wrote the old rows. This is for a transaction that is certain to be rolled back. */
export async function replaceAnyState(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  options: StateOptions,
): Promise<Group> {
  const { scope } = await mappingOf(runner, suite);
  return writeGroup(runner, suite, group, options, async (filling) => {
    const removals = await removalsOf(runner, scope);
    requireReversible(scope, removals, filling);
    return replaceRows(runner, scope, removals, filling);
  });
}

/** Runs our own updates of a state that tests have committed, and keeps their triggers from rows that are not ours. */
export async function updateOwnState(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  { reset, since = new Map() }: { readonly reset?: boolean; readonly since?: StoredSnapshot },
  update: () => Promise<void>,
): Promise<void> {
  const mapping = await mappingOf(runner, suite);
  const { scope } = mapping;
  if (triggersOn(scope.catalog, writtenTables(scope)).length === 0) return update();
  // This is a replacement that empties no table and watches them all. Whatever the state's tables hold is the tests'.
  const own = scope.tables.map(({ ledgerKey }) => [ledgerKey, []] as const);
  const testRun = { since: new Map([...since, ...own]), ongoing: true };
  await replaceOwnRows(
    runner,
    { ...scope, tables: [], extended: undefined },
    { reset, record: false, watchesAll: true, testRun },
    {
      tables: tableRowsOf(group.rows, mapping).map(({ target }) => target.stored),
      write: (_, onAccepted) => update().then(onAccepted),
    },
  );
}

/** Runs a proof of cases on a loaded state. If it fails, the error names the triggers and policies that may be the cause. */
export async function blamingTriggers<Result>(
  runner: QueryRunner,
  suite: Suite | undefined,
  proof: () => Promise<Result>,
): Promise<Result> {
  if (!suite) return proof();
  const { scope } = await mappingOf(runner, suite);
  const fixed = triggersOn(scope.catalog, writtenTables(scope)).filter(({ toggle }) => !toggle);
  return proof().catch((error: unknown) =>
    Promise.reject(explainAccess(runner, scope, withBlame(runner, error, fixed))),
  );
}
