import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import { seed, type SeedOptions } from '../../../src';
import { describeProblem } from '../../../src/model/problem';
import { scenarioOf, type Body } from '../scenarios/support';

/** Seeds one case, which must have a state. Gives its input and the warnings. */
export async function seeded<Input = object>(
  dataSource: DataSource,
  body: Body<Input>,
  { input, ...options }: SeedOptions & { input?: new () => Input } = {},
) {
  const scenarios = [scenarioOf('case', body, input)];
  const { cases, unsolved, warnings } = await seed(dataSource, {
    scenarios,
    jobs: 1,
    reset: true,
    ...options,
  });
  expect(unsolved).to.deep.equal([]);
  return { input: cases[0]?.input as Input, warnings: warnings.map(describeProblem).join('\n') };
}
