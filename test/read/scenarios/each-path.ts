import { expect } from 'chai';
import type { EntityManager } from 'typeorm';
import type { Solved } from '../../../decorators/symbolic';
import type { Path } from '../../../src';
import { verifyGroup } from '../../../src/database/verify';
import { writeState } from '../../../src/database/write';
import { atTime } from '../../../src/model/clock';
import { solve } from '../../../src/solve/solve';
import type { TestDatabase } from '../../support/databases';
import { readFlow } from './support';

export class Nothing {}

/** Proves every path on the database, and calls `check` in each one's state. */
export async function eachPath<Input, Outcome>(
  { dataSource }: TestDatabase,
  input: new () => Input,
  body: (path: Path<Input>) => Outcome,
  check: (given: { input: Input; outcome: Solved<Outcome>; manager: EntityManager }) => unknown,
) {
  const suite = await readFlow(dataSource, body, input);
  const plan = await solve(suite.model, { jobs: 1 });
  expect(plan.unsolved).to.deep.equal([]);
  const runner = dataSource.createQueryRunner();
  for (const stored of plan.groups) {
    const now = BigInt(Date.now());
    const group = atTime(stored, suite.model, now);
    await runner.startTransaction();
    try {
      await writeState(runner, suite, group.rows);
      await verifyGroup(runner, suite, group, now);
      for (const placed of group.cases) {
        const given = await suite.load(runner.manager, placed);
        await check({
          input: given.input as Input,
          outcome: given.outcome as Solved<Outcome>,
          manager: runner.manager,
        });
      }
    } finally {
      await runner.rollbackTransaction();
    }
  }
  await runner.release();
}
