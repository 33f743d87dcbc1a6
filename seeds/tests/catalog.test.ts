import { expect } from 'chai';
import { describeScenarios } from 'typeorm-scenarios/mocha';
import dataSource from '../../ormconfig';
import { Availability, Restock, Search } from '../scenarios/catalog.scenario';
import { Catalog } from '../services/catalog';

const catalog = new Catalog(dataSource);

describeScenarios(dataSource, (test) => {
  test(Search, 'oneWithinBudget', async ({ input, rows }) => {
    expect(await catalog.search(input)).to.deep.equal([rows.affordable]);
  });

  test(Availability, 'basket', async ({ input, outcome }) => {
    expect(await catalog.isAvailable(input)).to.equal(outcome);
  });

  test(Restock, 'nothingLow', async () => {
    expect(await catalog.toReorder()).to.deep.equal([]);
  });

  test(Restock, 'oneLow', async ({ rows }) => {
    expect(await catalog.toReorder()).to.deep.equal([rows.low]);
  });
});
