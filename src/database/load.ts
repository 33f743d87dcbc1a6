import type { QueryRunner } from 'typeorm';
import type { Group } from '../model/plan';
import type { Suite } from '../read/suite';
import { clockFor, resolveGroup } from './clock';
import { verifyGroup } from './verify';
import { writeState, type WriteOptions } from './write';

export interface LoadOptions extends WriteOptions {
  /** Runs the cases' steps on the database. Default: true. */
  readonly verify?: boolean;
}

/**
 * Writes a group's state into empty tables and proves it, inside the runner's transaction. Gives the group with
 * its times resolved.
 */
export async function loadGroup(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  options: LoadOptions = {},
): Promise<Group> {
  const now = await clockFor(runner);
  const resolved = await resolveGroup(runner, suite, group, now);
  await writeState(runner, suite, resolved.rows, options);
  if (options.verify ?? true) await verifyGroup(runner, suite, resolved, now);
  return resolved;
}
