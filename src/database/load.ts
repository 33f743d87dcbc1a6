import type { QueryRunner } from 'typeorm';
import { atTime } from '../model/clock';
import type { Group } from '../model/plan';
import type { Suite } from '../read/suite';
import { syntaxOf } from './dialects';
import { select } from './dialects/syntax';
import { verifyGroup } from './verify';
import { writeState, type WriteOptions } from './write';
import { MINUTE, readZones } from './time-zones';

export interface LoadOptions extends WriteOptions {
  /** Runs the cases' steps on the database. Default: true. */
  readonly verify?: boolean;
}

/** The group with its relative times read against the clock. Its day is the database's, if a case asks for that. */
export async function resolveGroup(
  runner: QueryRunner,
  suite: Suite,
  group: Group,
  now = BigInt(Date.now()),
): Promise<Group> {
  const { session, usesSessionDay } = await readZones(runner, suite);
  return atTime(group, suite.model, now, usesSessionDay ? now + BigInt(session * MINUTE) : now);
}

/** PostgreSQL's NOW() stands still from the start of a transaction, so no row at "now" may come after it. */
async function clockFor(runner: QueryRunner): Promise<bigint> {
  const own = Date.now();
  if (syntaxOf(runner).dialect !== 'postgres') return BigInt(own);
  const [row] = await select<{ age: string }>(
    runner,
    'SELECT EXTRACT(EPOCH FROM clock_timestamp() - now()) AS age',
  );
  return BigInt(own - Math.ceil(Number(row?.age) * 1000));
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
