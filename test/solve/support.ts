import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import { inlineScenario } from '../../decorators/scenario';
import type { Path } from '../../src';
import { replaceAnyState } from '../../src/database/state';
import { rolledBack } from '../../src/database/transaction';
import { atTime } from '../../src/model/clock';
import { readSuite, type SuiteSource } from '../../src/read/suite';
import { solve, type SolveOptions } from '../../src/solve/solve';

export type Cases = Record<string, (path: Path) => unknown>;

export function readCases(dataSource: DataSource, cases: Cases, more: Partial<SuiteSource> = {}) {
  const scenarios = Object.entries(cases).map(([name, body]) => inlineScenario(name, body, {}));
  return readSuite({ dataSource, scenarios, modelFiles: [], ...more });
}

/** Solves the cases, proves them on the database, and gives what each returned there. */
export async function solveCases(
  dataSource: DataSource,
  cases: Cases,
  options?: SolveOptions,
  more?: Partial<SuiteSource>,
) {
  const suite = await readCases(dataSource, cases, more);
  const plan = await solve(suite.model, options);
  expect(plan.unsolved).to.deep.equal([]);
  // oxlint-disable-next-line typescript/no-explicit-any
  const rows: Record<string, any> = {};
  for (const group of plan.groups) {
    await rolledBack(dataSource, async (runner) => {
      const written = await replaceAnyState(
        runner,
        suite,
        atTime(group, suite.model, BigInt(Date.now())),
        {},
      );
      for (const placed of written.cases)
        rows[placed.name] = (await suite.load(runner.manager, placed)).outcome;
    });
  }
  return { plan, rows, suite };
}
