import { expect } from 'chai';
import { describeScenarios } from 'typeorm-scenarios/mocha';
import dataSource from '../../ormconfig';
import { Redeem } from '../scenarios/coupons.scenario';
import { Coupons } from '../services/coupons';

const coupons = new Coupons(dataSource);

describeScenarios(dataSource, (test) => {
  test(Redeem, 'check', async ({ input, outcome }) => {
    expect(await coupons.check(input)).to.equal(outcome);
  });
});
