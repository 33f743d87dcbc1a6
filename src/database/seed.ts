import type { QueryRunner } from 'typeorm';
import type { Group, Plan } from '../model/plan';
import { InputError } from '../model/problem';
import type { Suite } from '../read/suite';
import { mappingOf } from './mapping';
import { loadGroup, type LoadOptions } from './load';
import { replaceRows, type ReplaceOptions } from './ownership';
import { committed, rolledBack } from './transaction';

export interface CommitOptions extends LoadOptions {
  /** Also deletes rows that we did not write. Kept tables are never touched. Default: false. */
  readonly reset?: boolean;
}

export interface SeedOptions extends Omit<CommitOptions, 'verify'> {
  /** The group to commit. Default: the first. */
  readonly group?: Group;
  /** Proves no other group. Default: false. */
  readonly only?: boolean;
  readonly onProgress?: (progress: { readonly proved: number; readonly total: number }) => void;
}

async function replaceState(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  options: CommitOptions & ReplaceOptions,
): Promise<Group> {
  const { scope } = await mappingOf(runner, suite);
  return replaceRows(runner, scope, options, () => loadGroup(runner, suite, group, options));
}

/** Makes the group's state the database's, in one transaction. Gives the group with its times resolved. */
export function commitGroup(suite: Suite, group: Group, options: CommitOptions = {}): Promise<Group> {
  return committed(suite.dataSource, (runner) =>
    replaceState(runner, suite, group, { ...options, record: true }),
  );
}

/** Empties the state's tables, under the same rule as `commitGroup`. */
export async function removeState(suite: Suite, { reset }: Pick<CommitOptions, 'reset'> = {}): Promise<void> {
  await commitGroup(suite, { id: 0, rows: {}, cases: [] }, { reset });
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
    await rolledBack(suite.dataSource, (runner) =>
      replaceState(runner, suite, group, { ...options, record: false }),
    );
  }
  onProgress?.({ proved: others.length, total });
  const seeded = await commitGroup(suite, chosen, options);
  onProgress?.({ proved: total, total });
  return seeded;
}
