import { expect } from 'chai';
import { DIALECTS } from '../support/databases';
import { exited, succeeded } from '../support/project';
import { useBank } from './bank-project';

/** Records each load of a state that has accounts. */
const SPY = `
  dataSource.logger.logQuery = (sql) => /^INSERT INTO \\S*account/.test(sql) && record('load');`;

const block = (body: string, options = '{}', source = 'dataSource') =>
  `describeScenarios(${source}, (test) => { ${body} }, ${options});`;

const FULL = "test(Withdraw, 'overdrawn', () => record('full'));";
const EMPTY = "test(Withdraw, 'emptyBank', () => record('empty'));";

describe('the fixture', () => {
  const bank = useBank(DIALECTS.at(-1) ?? 'sqlite');
  const linesOf = async (bodies: string[], ...flags: string[]) => {
    const run = await bank().test('mocha', bodies, ...flags);
    succeeded(run);
    return run.lines;
  };
  afterEach(() => bank().expectUntouched());

  it('loads a state only when the next test needs another, across files', async () => {
    const lines = await linesOf([SPY + block(FULL), block(EMPTY + FULL), block(FULL + EMPTY)]);
    expect(lines).to.deep.equal(['load', 'full', 'full', 'empty', 'empty', 'load', 'full']);
  });

  it('gives the real database to tests between blocks', async () => {
    const between =
      "describe('plain', () => it('reads', async () => record((await dataSource.manager.find(Account))[0].owner)));";
    expect(await linesOf([block(FULL) + between + block(FULL)])).to.deep.equal(['full', 'real', 'full']);
  });

  it('obeys --grep, only and skip', async () => {
    expect(await linesOf([SPY + block(FULL + EMPTY)], '--grep', 'emptyBank')).to.deep.equal(['empty']);
    expect(await linesOf([block(FULL.replace('test', 'test.only') + EMPTY)])).to.deep.equal(['full']);
    expect(await linesOf([block(FULL.replace('test', 'test.skip') + EMPTY)])).to.deep.equal(['empty']);
  });

  it('starts each retry clean, also for an ordinary test that takes a callback', async () => {
    const body = `let tries = 0;
      const insert = () => dataSource.manager.insert(Currency, { code: 'USD' }).then(() => {
        record('inserted');
        if (++tries % 2) throw new Error('flaky');
      });
      it('calls back', (done) => void insert().then(done, done));
      test(Withdraw, 'overdrawn', insert);`;
    expect(await linesOf([block(body)], '--retries=1')).to.have.length(4);
  });

  it('keeps the writes of hooks around the block out of the database', async () => {
    const hooks = `before(() => dataSource.initialize());
      after(() => dataSource.destroy());
      beforeEach(() => dataSource.manager.insert(Currency, { code: 'USD' }));`;
    expect(await linesOf([hooks + block(FULL + FULL)])).to.deep.equal(['full', 'full']);
  });

  it('loads a state again when it has grown too old for a case that reads the clock', async () => {
    const clock = `const real = Date.now; let ahead = 0; Date.now = () => real() + ahead; globalThis.wait = (ms) => (ahead += ms);`;
    bank().write({ 'clock.js': clock });
    const held = (wait: number) =>
      `test(Withdraw, 'held', ({ rows }) => { record(rows.hold.until.getTime()); wait(${wait}); }, { title: '${wait}' });`;
    const times = (await linesOf([block(held(0) + held(11_000) + held(1))], '--require=./clock.js')).map(
      Number,
    );
    expect(times[1]).to.equal(times[0]);
    expect(times[2]).to.be.at.least(Number(times[0]) + 10_000);
  });

  it('deals the groups out over shards', async () => {
    const shards = [];
    for (const shard of ['1/2', '2/2']) {
      bank().env.SCENARIOS_SHARD = shard;
      shards.push((await linesOf([block(FULL + EMPTY)])).join());
    }
    delete bank().env.SCENARIOS_SHARD;
    expect(shards).to.have.members(['full', 'empty']);
  });

  it('runs in a NestJS testing module that is built for each test', async () => {
    const nest = `const { Test } = require('@nestjs/testing');
      const { TypeOrmModule, getRepositoryToken } = require('@nestjs/typeorm');
      const { DataSource } = require('typeorm');
      let app;`;
    const body = `beforeEach(async () => {
        const imports = [TypeOrmModule.forRoot(options), TypeOrmModule.forFeature([Account])];
        app = await Test.createTestingModule({ imports }).compile();
      });
      afterEach(() => app.close());
      for (const title of ['first', 'second']) {
        test(Withdraw, 'overdrawn', async ({ rows }) => {
          const accounts = app.get(getRepositoryToken(Account));
          await accounts.remove(rows.account);
          record(await accounts.count());
        }, { title });
      }`;
    const run = await bank().test('jest', [nest + block(body, '{}', '() => app.get(DataSource)')]);
    succeeded(run);
    expect(run.lines).to.deep.equal(['1', '1']);
  });

  it('says how to pass a data source that a hook builds', async () => {
    const run = await bank().test('mocha', [block(FULL, '{}', 'undefined')]);
    expect(exited(1, run).stdout).to.include('pass a function');
  });
});

for (const dialect of DIALECTS) {
  describe(`commit mode (${dialect})`, () => {
    const bank = useBank(dialect);
    // A second data source stands for the other process.
    const WRITES = `for (const title of ['first', 'second']) {
      test(Withdraw, 'overdrawn', async () => {
        const other = await new dataSource.constructor(options).initialize();
        record(await other.manager.count(Account));
        await other.manager.save(Account, { owner: 'other', balance: 0, currency: { code: 'EUR' } });
        await other.destroy();
        const forgotten = dataSource.createQueryRunner();
        await forgotten.startTransaction();
        await forgotten.query('DELETE FROM account');
      }, { title });
    }`;

    it('refuses rows that it did not write', async () => {
      const run = await bank().test('mocha', [block(WRITES, "{ mode: 'commit' }")]);
      expect(exited(1, run).stdout).to.include('account (1 row)').and.include('reset: true');
      await bank().expectUntouched();
    });

    it('shows the state to other connections, and restores it after each test', async () => {
      for (const reset of [true, false]) {
        const run = await bank().test('mocha', [block(WRITES, `{ mode: 'commit', reset: ${reset} }`)]);
        succeeded(run);
        expect(run.lines).to.deep.equal(['2', '2']);
        expect(await bank().query('SELECT id FROM account')).to.have.length(2);
      }
    });
  });
}
