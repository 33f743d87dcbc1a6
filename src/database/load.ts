import type { QueryRunner } from 'typeorm';
import type { Group, PlainRows } from '../model/plan';
import type { Suite } from '../read/suite';
import { clockFor, resolveGroup } from './clock';
import { rejectionOf } from './rejection';
import { recallRepair, repairsOf, withRepairs } from './repair/memory';
import { verifyGroup } from './verify';
import { writeState, type WriteOptions } from './write';

export interface LoadOptions extends WriteOptions {
  /**
   * Runs the cases' steps on the database. Default: true. Without it, a case that needs a row which the database
   * rejects is given up for the sake of the others, and its own proof fails with that rejection.
   */
  readonly verify?: boolean;
}

/**
 * Writes the group's state through `write`. Where the database rejects a value, others are tried until it takes the
 * state. Gives the group as it was written, with its times resolved against `now`.
 */
export async function writeAccepted(
  runner: QueryRunner,
  suite: Suite,
  { group, now }: { readonly group: Group; readonly now: bigint },
  options: LoadOptions,
  write: (rows: PlainRows) => Promise<unknown>,
): Promise<Group> {
  const resolved = await resolveGroup(runner, suite, group, now);
  const mayLoseCases = options.verify === false;
  const first = recallRepair(suite, resolved, now, mayLoseCases);
  const rejection = await rejectionOf(runner, () => write(first.rows));
  if (!rejection) return first;

  const { repairGroup } = require('./repair') as typeof import('./repair');
  const repaired = await repairGroup(
    runner,
    suite,
    { group: resolved, now, rejection, mayLoseCases },
    options,
  );
  // Before the write: if that fails later on, the next may have the triggers off that accepted only these rows.
  repairsOf(suite).set(group.id, repaired);
  const accepted = withRepairs(resolved, repaired);
  await write(accepted.rows);
  return accepted;
}

/**
 * Writes a group's state into empty tables and proves it, inside the runner's transaction. Gives the group as it was
 * written: with its times resolved, and with other values where the database rejected the planned ones.
 */
export async function loadGroup(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  options: LoadOptions = {},
): Promise<Group> {
  const now = await clockFor(runner);
  const written = await writeAccepted(runner, suite, { group, now }, options, (rows) =>
    writeState(runner, suite, rows, options),
  );
  if (options.verify ?? true) await verifyGroup(runner, suite, written, now);
  return written;
}
