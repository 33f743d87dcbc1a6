import type { QueryRunner } from 'typeorm';
import type { Group, Plan } from '../model/plan';
import { InputError, type Problem } from '../model/problem';
import type { Suite } from '../read/suite';
import { mappingOf } from './mapping';
import { staleViewWarnings } from './materialized-views';
import type { OwnershipOptions, Replaced } from './ownership';
import { replaceOwnState, type StateOptions } from './state';
import { committed, inTransaction, rolledBack } from './transaction';

export interface CommitOptions extends StateOptions, Pick<OwnershipOptions, 'reset' | 'testRun'> {
  /** Runs when only the commit is left. If it throws, the state is rolled back. */
  readonly beforeCommit?: () => void;
}

export interface SeedOptions extends Omit<CommitOptions, 'verify' | 'testRun'> {
  /** The group to commit. Default: the first. */
  readonly group?: Group;
  /** Proves no other group. Default: false. */
  readonly only?: boolean;
  readonly onProgress?: (progress: { readonly proved: number; readonly total: number }) => void;
  /** Hears, after the commit, of the rows that `reset` gave up, counted by table. */
  readonly onDiscarded?: (counts: ReadonlyMap<string, number>) => void;
}

export const NO_STATE: Group = { id: 0, rows: {}, cases: [] };

/** What a seeded database will lack. Reads the catalog, unless that has been done. */
export async function seedingWarnings(suite: Suite): Promise<Problem[]> {
  const { scope } = await rolledBack(suite.dataSource, (runner) => mappingOf(runner, suite));
  return staleViewWarnings(scope);
}

/** Makes the group's state the database's, in one transaction. The result is the group as it was written. */
export async function commitState(
  suite: Suite,
  group: Group,
  options: CommitOptions = {},
): Promise<Replaced<Group>> {
  // On MySQL, reading the catalog in the transaction would fix its snapshot before the tables are locked.
  await rolledBack(suite.dataSource, (runner) => mappingOf(runner, suite));
  const work = async (runner: QueryRunner): Promise<Replaced<Group>> => {
    const replaced = await replaceOwnState(runner, suite, group, { ...options, record: true });
    options.beforeCommit?.();
    return replaced;
  };
  return committed(suite.dataSource, work, 'rows');
}

export async function commitGroup(suite: Suite, group: Group, options: CommitOptions = {}): Promise<Group> {
  return (await commitState(suite, group, options)).result;
}

/** Empties the state's tables, under the same rule as `commitGroup`. */
export async function removeState(suite: Suite, { reset }: Pick<CommitOptions, 'reset'> = {}): Promise<void> {
  await commitGroup(suite, NO_STATE, { reset });
}

/** Proves each group on the database and rolls it back, then commits the chosen one. */
export async function seedDatabase(
  suite: Suite,
  plan: Pick<Plan, 'groups'>,
  options: SeedOptions = {},
): Promise<Group> {
  const { group: chosen = plan.groups[0], only = false, onProgress } = options;
  if (!chosen) throw new InputError([{ cause: 'There is no state to seed, since no case has one.' }]);
  const others = only ? [] : plan.groups.filter(({ id }) => id !== chosen.id);
  const total = others.length + 1;
  for (const [proved, group] of others.entries()) {
    onProgress?.({ proved, total });
    const prove = (runner: QueryRunner): Promise<unknown> =>
      replaceOwnState(runner, suite, group, { ...options, record: false });
    await inTransaction(suite.dataSource, 'rollback', prove, 'rows');
  }
  onProgress?.({ proved: others.length, total });
  const { result, discarded } = await commitState(suite, chosen, options);
  onProgress?.({ proved: total, total });
  options.onDiscarded?.(discarded);
  return result;
}
