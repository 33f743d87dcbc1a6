import { expect } from 'chai';
import { describeScenarios } from 'typeorm-scenarios/mocha';
import dataSource from '../../ormconfig';
import { Warehouse, Withdraw } from '../scenarios/orders.scenario';
import { Orders } from '../services/orders';

const orders = new Orders(dataSource);

describeScenarios(dataSource, (test) => {
  test(Withdraw, 'order', async ({ input, outcome }) => {
    expect(await orders.withdraw(input)).to.equal(outcome);
    expect(await orders.withdraw(input)).to.equal(outcome === 'too late' ? outcome : 'already withdrawn');
  });

  test(Warehouse, 'backlog', async ({ outcome }) => {
    expect(await orders.backlog()).to.equal(outcome);
  });
});
