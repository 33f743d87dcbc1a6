import { expect } from 'chai';
import { describeScenarios } from 'typeorm-scenarios/mocha';
import dataSource from '../../ormconfig';
import { Customer } from '../entities/customer';
import { Account, SignUp } from '../scenarios/accounts.scenario';
import { Accounts } from '../services/accounts';

const accounts = new Accounts(dataSource);

describeScenarios(dataSource, (test) => {
  test(SignUp, 'register', async ({ input, outcome }) => {
    expect(await accounts.register(input, 'Guest', { city: 'Delft', countryCode: 'NL' })).to.equal(outcome);
    expect(await dataSource.manager.countBy(Customer, { email: input.email })).to.equal(1);
  });

  test(Account, 'close', async ({ input, outcome }) => {
    expect(await accounts.close(input)).to.equal(outcome);
    const isOpen = await dataSource.manager.existsBy(Customer, { id: input.customerId });
    expect(isOpen).to.equal(outcome === 'orders pending');
  });

  test(Account, 'regular', async ({ input }) => {
    expect(await accounts.isRegular(input)).to.equal(true);
  });

  test(Account, 'oneOrderShort', async ({ input }) => {
    expect(await accounts.isRegular(input)).to.equal(false);
  });
});
