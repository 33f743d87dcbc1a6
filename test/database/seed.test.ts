import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect } from 'chai';
import { seedDatabase, type SeedOptions } from '../../src/database/seed';
import { describeDatabases } from '../support/databases';
import { ADA, BO, Customer, SHOP } from './shop';
import { counting, dump, failureOf, groupOf, suiteOf } from './support';

const cases = [
  counting('buyer', 'SELECT * FROM purchase', '= 1'),
  counting('browser', 'SELECT * FROM purchase', '= 0'),
];
const first = groupOf(ADA.rows, { buyer: {} }, 1);
const second = groupOf(BO.rows, { browser: {} }, 2);
const wrong = groupOf(BO.rows, { buyer: {} }, 3);

describeDatabases('seeding', { entities: SHOP, fresh: true }, (database) => {
  const seed = async (groups = [first, second], options: SeedOptions = {}) =>
    seedDatabase(await suiteOf(database.dataSource, { cases }), { groups }, options);
  // A new connection sees only what was committed and, with sql.js, saved.
  const reopened = () => database.scratch.open({ entities: SHOP, synchronize: false });
  const names = async () => (await (await reopened()).manager.find(Customer)).map(({ name }) => name);

  it('proves every group and commits the first, or the chosen one', async () => {
    const proved: number[] = [];
    expect((await seed(undefined, { onProgress: (progress) => proved.push(progress.proved) })).id).to.equal(
      1,
    );
    expect(proved).to.deep.equal([0, 1, 2]);
    expect(await names()).to.deep.equal(['Ada']);
    await seed(undefined, { group: second });
    expect(await names()).to.deep.equal(['Bo']);
  });

  it('leaves the database as it was if any group fails, even with reset', async () => {
    await database.dataSource.manager.save(Customer, { name: 'Mine' });
    const before = await dump(await reopened());
    for (const groups of [[first, wrong], [wrong]]) {
      expect((await failureOf(seed(groups, { reset: true }))).message).to.contain('Case "buyer"');
      expect(await dump(await reopened())).to.deep.equal(before);
    }
  });

  it('proves only the chosen group when asked to', async () => {
    await seed([wrong, second], { group: second, only: true });
    expect(await names()).to.deep.equal(['Bo']);
  });

  it('says so if there is no group', async () => {
    expect((await failureOf(seed([]))).message).to.contain('no state to seed');
  });

  for (const signal of ['SIGKILL', 'SIGINT']) {
    it(`leaves the database as it was on ${signal}`, async () => {
      await seed();
      const before = await dump(await reopened());
      const script = [
        join(__dirname, 'interrupted-seed.ts'),
        JSON.stringify(database.scratch.options),
        signal,
      ];
      const child = spawn(process.execPath, ['--require', '@swc-node/register', ...script], {
        stdio: 'inherit',
      });
      expect(await once(child, 'exit')).to.deep.equal([null, signal]);
      expect(await dump(await reopened())).to.deep.equal(before);
      await seed(undefined, { group: second });
      expect(await names()).to.deep.equal(['Bo']);
    });
  }
});
