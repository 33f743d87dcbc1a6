import { expect } from 'chai';
import { useRoles } from '../database/side-effects';
import { DIALECTS } from '../support/databases';
import { succeeded } from '../support/project';
import { useBank } from './bank-project';

const BLOCK = `describeScenarios(dataSource, (test) => {
  test(Withdraw, 'overdrawn', () => undefined);
  test(Withdraw, 'held', () => undefined);
});`;

const warningsIn = (stderr: string) => stderr.match(/(?<=ScenariosWarning: ).*/g) ?? [];

describe('a table that synchronize leaves out of date', () => {
  const bank = useBank('sqlite');

  it('is named once, though Jest loads the package anew for each file', async () => {
    bank().env.BANK = JSON.stringify({ ...JSON.parse(bank().env.BANK!), synchronize: true });
    bank().edit('entities.js', 'length: 80', 'length: 70');
    const { stderr } = succeeded(await bank().test('jest', [BLOCK, BLOCK], '--runInBand'));
    expect(warningsIn(stderr)).to.have.length(1);
    expect(warningsIn(stderr)[0]).to.include('Table account differs from its entity');
  });
});

if (DIALECTS.includes('postgres')) {
  describe('a materialized view that the role may not refresh (postgres)', () => {
    const bank = useBank('postgres');
    const createRole = useRoles({
      get scratch() {
        return bank().scratch;
      },
    });

    it('is named once', async () => {
      await bank().query('CREATE MATERIALIZED VIEW total AS SELECT sum(balance) FROM account');
      const role = await createRole([
        'ALL ON account, currency, hold',
        'ALL ON ALL SEQUENCES IN SCHEMA public',
      ]);
      bank().env.BANK = JSON.stringify({ ...bank().scratch.options, url: role.url });
      const { stderr } = succeeded(await bank().test('mocha', [BLOCK, BLOCK]));
      expect(warningsIn(stderr)).to.have.length(1);
      expect(warningsIn(stderr)[0]).to.include('Materialized view total does not show the seeded rows');
    });
  });
}
