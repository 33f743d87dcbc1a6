import { expect } from 'chai';
import { describeScenarios } from 'typeorm-scenarios/mocha';
import dataSource from '../../ormconfig';
import { Section } from '../scenarios/staff.scenario';
import { Staff } from '../services/staff';

const staff = new Staff(dataSource);

describeScenarios(dataSource, (test) => {
  test(Section, 'newcomers', async ({ input }) => {
    expect(await staff.needsTraining(input)).to.equal(true);
  });

  test(Section, 'adults', async ({ input }) => {
    expect(await staff.canWorkNights(input)).to.equal(true);
  });

  test(Section, 'office', async ({ input }) => {
    expect(await staff.needsTraining(input)).to.equal(false);
    expect(await staff.canWorkNights(input)).to.equal(false);
  });
});
