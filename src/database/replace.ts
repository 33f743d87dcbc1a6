import type { QueryRunner } from 'typeorm';
import type { StoredTable } from '../dialects/catalog';
import { InputError } from '../model/problem';
import { isFailedQuery } from '../typeorm/queries';
import { blameTriggers, withBlame } from './blame';
import { emptiedBy, emptyTables, remove, removeAddedRows, removeInSteps, type Removal } from './clear';
import { Disagreement } from './disagreement';
import { Refusal } from './refusal';
import { tablesWithRows, writtenTables, type WriteScope } from './scope';
import { attempt } from './transaction';
import { fireDeferred, triggersOn, withTriggersOff, writesRows, type TableTrigger } from './triggers';

/** A way to get a state past triggers. */
export interface Remedy {
  readonly turnsOff: (trigger: TableTrigger) => boolean;
  /** Undoes what the other triggers do to the state. */
  readonly restores: boolean;
  /** It turns off triggers that raise errors, so it is only for rows that those have accepted in an earlier try. */
  readonly bypassesRules?: boolean;
}

const mustBeOff = ({ reach }: TableTrigger): boolean => reach.irreversible !== undefined;

/** In the order of trying: the earlier, the more the database is as the application would have left it. */
const REMEDIES: readonly Remedy[] = [
  { turnsOff: () => false, restores: false },
  { turnsOff: () => false, restores: true },
  { turnsOff: (trigger) => writesRows(trigger) && !trigger.reach.raises, restores: true },
  { turnsOff: ({ reach }) => !reach.raises, restores: true },
  { turnsOff: () => true, restores: true, bypassesRules: true },
];

/** What goes into the emptied tables. */
export interface Filling<Result> {
  readonly tables: readonly StoredTable[];
  /** An earlier load of the same rows needed this remedy, so the ones before it are skipped. */
  readonly from?: Remedy;
  /** `remedy` is undefined if there are no triggers. Calls `onAccepted` once the database has taken every row. */
  write(remedy: Remedy | undefined, onAccepted?: () => void): Promise<Result>;
}

/** Runs the work, and throws `Refusal` if it, or these triggers, changed a row that they must not. */
export type Guard = <Result>(firing: readonly TableTrigger[], work: () => Promise<Result>) => Promise<Result>;

function triggersOf(
  { catalog }: WriteScope,
  removals: readonly Removal[],
  { tables }: Filling<unknown>,
): TableTrigger[] {
  return triggersOn(catalog, [...removals.map(({ table }) => table), ...tables]);
}

/** Throws `InputError` if a rollback might not undo the replacement. Call it before the first write. */
export function requireReversible(
  scope: WriteScope,
  removals: readonly Removal[],
  filling: Filling<unknown>,
): void {
  const problems = writtenTables(scope)
    .filter(({ transactional }) => !transactional)
    .map(({ name, sql }) => ({
      cause: `Table ${name} has an engine without transactions, so changes to it could not be rolled back.`,
      fix: `Convert it with ALTER TABLE ${sql} ENGINE = InnoDB, or list it under \`keep\`.`,
    }));
  const reasons = triggersOf(scope, removals, filling).flatMap(({ reach, toggle }) =>
    toggle ? [] : (reach.irreversible ?? []),
  );
  for (const reason of problems.length > 0 ? [] : new Set(reasons)) {
    problems.push({
      cause: `A state could not be rolled back: ${reason}.`,
      fix: 'Give such tables an engine with transactions, let the role read them and their triggers, or drop the trigger in this database.',
    });
  }
  if (problems.length > 0) throw new InputError(problems);
}

/** The old rows could not be deleted. */
class Undeletable extends InputError {}

/** Gives the reason why the tables are not empty afterwards, if they are not. */
async function tryToClear(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
  triggers: readonly TableTrigger[],
  off: readonly TableTrigger[],
): Promise<string | undefined> {
  const reachesKeys = triggers.some(
    ({ reach }) => reach.opaque || [...reach.tables].some(({ foreignKeys }) => foreignKeys.length > 0),
  );
  const outcome = await attempt(runner, () =>
    withTriggersOff(runner, off, async () => {
      await removeAddedRows(runner, scope, removals);
      await (reachesKeys ? removeInSteps : remove)(runner, scope, removals);
      // Triggers on delete may put rows into tables that were just emptied, or keep a row from going.
      await emptyTables(runner, scope, await tablesWithRows(runner, scope.tables));
      const left = await tablesWithRows(runner, scope.tables);
      if (left.length > 0)
        throw new Undeletable([{ cause: `rows are left in ${left.map(({ name }) => name).join(', ')}` }]);
    }),
  );
  if ('result' in outcome) return undefined;
  if (outcome.error instanceof Undeletable || isFailedQuery(outcome.error)) return outcome.error.message;
  throw outcome.error;
}

/** Triggers that forbid deleting are turned off for the deletes alone. */
async function clearPast(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
  firing: readonly TableTrigger[],
): Promise<void> {
  if (removals.length === 0) return;
  const own = firing.filter(({ table }) => removals.some((removal) => removal.table === table));
  const off = own.filter(({ toggle }) => toggle);
  let reason = await tryToClear(
    runner,
    scope,
    removals,
    own,
    off.filter(({ endsTransaction }) => endsTransaction),
  );
  if (reason !== undefined && off.length > 0) reason = await tryToClear(runner, scope, removals, own, off);
  if (reason === undefined) return;
  const names = emptiedBy(removals).map(({ name }) => name);
  const blamed = blameTriggers(
    runner,
    own.filter(({ toggle }) => !toggle),
  );
  throw new Undeletable([
    { cause: `The old rows of ${names.join(', ')} could not be deleted: ${reason}` },
    ...blamed,
  ]);
}

function mayBeFromTrigger(error: unknown): boolean {
  return error instanceof Refusal || error instanceof Disagreement || isFailedQuery(error);
}

/** Carries out the removals and writes the new rows, inside the runner's transaction, whatever triggers there are. */
export async function replaceRows<Result>(
  runner: QueryRunner,
  scope: WriteScope,
  removals: readonly Removal[],
  filling: Filling<Result>,
  guard: Guard = (_, work) => work(),
): Promise<Result> {
  const triggers = triggersOf(scope, removals, filling);
  if (triggers.length === 0) {
    return guard([], async () => {
      const clearing = removeAddedRows(runner, scope, removals).then(() => remove(runner, scope, removals));
      await clearing.catch((error: unknown) => {
        if (!isFailedQuery(error)) throw error;
        throw new Undeletable([{ cause: `The old rows could not be deleted: ${error.message}` }]);
      });
      return filling.write(undefined);
    });
  }

  let failure: unknown;
  let isAccepted = filling.from?.bypassesRules ?? false;
  const tried = new Set<string>();
  for (const remedy of REMEDIES.slice(filling.from ? REMEDIES.indexOf(filling.from) : 0)) {
    if (remedy.bypassesRules && !isAccepted) break;
    const off = triggers.filter(
      (trigger) => trigger.toggle && (mustBeOff(trigger) || remedy.turnsOff(trigger)),
    );
    const key = `${off.length} ${remedy.restores}`;
    if (tried.has(key)) continue;
    tried.add(key);
    const firing = triggers.filter((trigger) => !off.includes(trigger));
    const work = async (): Promise<Result> => {
      await clearPast(runner, scope, removals, firing);
      const result = await filling.write(remedy, () => (isAccepted = true));
      await fireDeferred(runner);
      return result;
    };
    const outcome = await attempt(runner, () =>
      withTriggersOff(runner, off, () => guard(firing, work)),
    ).catch((error: unknown) => Promise.reject(withBlame(runner, error, triggers)));
    if ('result' in outcome) return outcome.result;
    if (!mayBeFromTrigger(outcome.error)) throw outcome.error;
    failure = outcome.error;
  }
  throw withBlame(runner, failure, isAccepted ? triggers.filter(({ toggle }) => !toggle) : triggers);
}
