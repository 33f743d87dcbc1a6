import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../dialects';
import { select } from '../dialects/syntax';
import { atTime } from '../model/clock';
import type { Group } from '../model/plan';
import type { Suite } from '../read/suite';
import { MINUTE, readZones } from './time-zones';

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
export async function clockFor(runner: QueryRunner): Promise<bigint> {
  const own = Date.now();
  const { lag } = dialectOf(runner).clock;
  if (lag === undefined) return BigInt(own);
  const [row] = await select<{ seconds: string }>(runner, `SELECT ${lag} AS seconds`);
  return BigInt(own - Math.ceil(Number(row?.seconds) * 1000));
}
