import { expect } from 'chai';
import { loadGroup } from '../../src/database/load';
import { rolledBack } from '../../src/database/transaction';
import { solve } from '../../src/solve/solve';
import { counting, suiteOf } from '../database/support';
import type { TestDatabase } from '../support/databases';

/**
 * Solves cases that each need a row of the table for every one of their conditions, and has the database count
 * those rows. A case is `solved`, `dead`, or `open` if it has neither a state nor a proof.
 */
export async function outcomesOf(
  { dataSource }: TestDatabase,
  table: string,
  conditions: Record<string, string | string[]>,
) {
  const searchesOf = (name: string) =>
    [conditions[name]!].flat().map((where) => `SELECT * FROM ${table} WHERE ${where}`);
  const cases = Object.keys(conditions).map((name) => ({
    name,
    steps: searchesOf(name).flatMap((search) => counting(name, search, '>= 1').steps),
  }));
  const suite = await suiteOf(dataSource, { cases });
  expect(suite.model.cases.flatMap(({ unsupported }) => unsupported ?? [])).to.deep.equal([]);
  const { groups, unsolved } = await solve(suite.model, { jobs: 1 });
  for (const group of groups) {
    await rolledBack(dataSource, async (runner) => {
      await loadGroup(runner, suite, group);
      for (const search of group.cases.flatMap(({ name }) => searchesOf(name)))
        expect(await runner.query(search), search).to.have.length.above(0);
    });
  }
  return Object.fromEntries([
    ...groups.flatMap((group) => group.cases.map(({ name }) => [name, 'solved'])),
    ...unsolved.map(({ name, reason }) => [name, reason === 'infeasible' ? 'dead' : 'open']),
  ]);
}
