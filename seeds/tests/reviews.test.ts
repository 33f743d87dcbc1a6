import { expect } from 'chai';
import { describeScenarios } from 'typeorm-scenarios/mocha';
import dataSource from '../../ormconfig';
import { Rate } from '../scenarios/reviews.scenario';
import { Reviews } from '../services/reviews';

const reviews = new Reviews(dataSource);

describeScenarios(dataSource, (test) => {
  test(Rate, 'product', async ({ input, outcome }) => {
    expect(await reviews.rate(input)).to.equal(outcome);
    expect(await reviews.rate(input)).to.equal(outcome === 'not a buyer' ? outcome : 'already reviewed');
  });
});
