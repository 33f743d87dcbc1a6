import { expect } from 'chai';
import { describeScenarios } from 'typeorm-scenarios/mocha';
import dataSource from '../../ormconfig';
import { Statement } from '../scenarios/statements.scenario';
import { Statements } from '../services/statements';

const statements = new Statements(dataSource);

describeScenarios(dataSource, (test) => {
  test(Statement, 'secondPage', async ({ input, rows }) => {
    expect(await statements.history(input, 2)).to.deep.equal(rows.page);
  });

  test(Statement, 'change', async ({ input, outcome }) => {
    expect(await statements.mayChangeOrder(input)).to.equal(outcome);
  });

  test(Statement, 'spent', async ({ input, outcome }) => {
    expect(await statements.spent(input)).to.equal(outcome);
  });

  test(Statement, 'largeTotals', async ({ input, outcome }) => {
    expect(await statements.largeTotals(input)).to.deep.equal(outcome.map(({ status }) => status));
  });
});
