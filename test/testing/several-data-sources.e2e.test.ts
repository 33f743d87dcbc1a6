import { expect } from 'chai';
import { createScratch, DIALECTS, type Scratch } from '../support/databases';
import { succeeded } from '../support/project';
import { runnersOn, SIDE_BY_SIDE, useBank, type RunnerName } from './bank-project';

const STATS = `
  const { DataSource, EntitySchema } = require('typeorm');
  const { Case, Scenario } = require('typeorm-scenarios');
  const Hit = new EntitySchema({ name: 'Hit', tableName: 'hit', columns: { id: { type: 'int', primary: true } } });
  class Visits { three({ db }) { db.count(Hit, {}, 3); } }
  Case()(Visits.prototype, 'three', Object.getOwnPropertyDescriptor(Visits.prototype, 'three'));
  Scenario()(Visits);
  const statsOptions = { ...JSON.parse(process.env.STATS), synchronize: true, entities: [Hit] };
  module.exports = { Hit, Visits, statsOptions, stats: new DataSource(statsOptions) };`;

/** Each test adds the same hit, and records its name, the hits and the accounts. */
const HEAD = `
  const { Hit, Visits, stats, statsOptions } = require('../stats.js');
  const visit = (name, source = () => stats) => async () => {
    await source().transaction((manager) => manager.insert(Hit, { id: -1 }));
    record(name + ' ' + (await source().manager.count(Hit)) + ' ' + (await dataSource.manager.count(Account)));
  };
  const twice = (test, ...args) => ['first', 'second'].forEach((title) => test(...args, { title }));
  const STATS = { config: 'stats.config.json' };`;

const NESTED = `describeScenarios(stats, (statsTest) => {
  beforeEach(() => stats.manager.insert(Hit, { id: -2 }));
  describeScenarios(dataSource, (test) => {
    twice(test, Withdraw, 'overdrawn', visit('inner'));
    it('is ordinary', visit('ordinary'));
  });
  twice(statsTest, Visits, 'three', async () => record('outer ' + (await stats.manager.count(Hit))));
}, STATS);`;

const SIBLINGS = `
  before(() => Promise.all([stats, dataSource].map((source) => source.isInitialized || source.initialize())));
  describeScenarios(dataSource, (test) => twice(test, Withdraw, 'overdrawn', visit('bank')));
  describeScenarios(stats, (test) => twice(test, Visits, 'three', visit('stats')), STATS);
  after(() => Promise.all([stats, dataSource].map((source) => source.isInitialized && source.destroy())));`;

const NO_CONFIG = `describeScenarios(stats, () => {
  describeScenarios(dataSource, (test) => twice(test, Withdraw, 'overdrawn', visit('plain')));
});`;

const NEST = `
  const { Test } = require('@nestjs/testing');
  const { TypeOrmModule, getDataSourceToken } = require('@nestjs/typeorm');
  let app;
  const named = () => app.get(getDataSourceToken('stats'));
  describeScenarios(() => app.get(getDataSourceToken()), (test) => {
    beforeEach(async () => {
      const imports = [TypeOrmModule.forRoot(options), TypeOrmModule.forRoot({ ...statsOptions, name: 'stats' })];
      app = await Test.createTestingModule({ imports }).compile();
      await named().manager.insert(Hit, { id: -2 });
    });
    afterEach(() => app.close());
    twice(test, Withdraw, 'overdrawn', async () => {
      await named().manager.insert(Hit, { id: -1 });
      record((await named().manager.count(Hit)) + ' ' + (await app.get(getDataSourceToken()).manager.count(Account)));
    });
  });`;

/** Holds its hit until the other file has one too. */
const meeting = (mine: string, other: string) => `describeScenarios(stats, () => {
  describeScenarios(dataSource, (test) => test(Withdraw, 'overdrawn', async () => {
    await visit('${mine}')();
    while (!require('node:fs').readFileSync('record.txt', 'utf8').includes('${other}'))
      await new Promise((resolve) => setTimeout(resolve, 20));
  }));
}, STATS);`;

const times = (count: number, line: string) => Array<string>(count).fill(line);

for (const [index, dialect] of DIALECTS.entries()) {
  // Two sql.js data sources never share a database: each has its own copy of the file.
  const canShare = dialect !== 'sqlite' || (process.env.TEST_SQLITE_DRIVER || 'sqljs') !== 'sqljs';
  const neighbour = DIALECTS[(index + 1) % DIALECTS.length]!;

  for (const place of canShare ? ['the same database', neighbour] : [neighbour]) {
    describe(`a second data source (${place}) beside the first (${dialect})`, () => {
      const bank = useBank(dialect);
      const isShared = place !== neighbour;
      let scratch: Scratch | undefined;
      before(async () => {
        scratch = isShared ? undefined : await createScratch(neighbour);
        bank().env.STATS = scratch ? JSON.stringify(scratch.options) : bank().env.BANK;
        const config = { dataSource: 'stats.js', scenarios: 'stats.js', plan: 'stats-plan.json' };
        bank().write({ 'stats.js': STATS, 'stats.config.json': config });
        await queryStats('CREATE TABLE hit (id integer NOT NULL PRIMARY KEY)', 'INSERT INTO hit VALUES (77)');
      });
      after(() => scratch?.drop());

      async function queryStats(...statements: string[]) {
        const source = await scratch?.open({ synchronize: false });
        let rows: unknown;
        for (const sql of statements) rows = await (source ?? bank()).query(sql);
        await source?.destroy();
        return rows;
      }
      async function linesOf(runner: RunnerName, bodies: string[], ...flags: string[]) {
        const run = await bank().test(
          runner,
          bodies.map((body) => HEAD + body),
          ...flags,
        );
        expect(succeeded(run).stderr).not.to.include('ScenariosWarning');
        await bank().expectUntouched();
        expect(await queryStats('SELECT id FROM hit')).to.eql([{ id: 77 }]);
        return run.lines;
      }

      // Each runner takes one of the two places.
      for (const runner of runnersOn(dialect).filter((name) => name === 'mocha' || isShared === canShare)) {
        it(`is rolled back in nested and sibling blocks, with a config or none, under ${runner}`, async () => {
          const groups = [NESTED, NO_CONFIG, SIBLINGS].map(
            (body, at) => `describe('${at}', () => { ${body} });`,
          );
          expect(await linesOf(runner, [groups.join('\n')])).to.have.members([
            ...times(2, 'inner 3 2'),
            'ordinary 3 1',
            ...times(2, 'outer 4'),
            ...times(2, 'plain 2 2'),
            ...times(2, 'bank 2 2'),
            ...times(2, 'stats 4 1'),
          ]);
        });
      }

      it('is rolled back in parallel workers', async () => {
        const files = [meeting('left', 'right'), meeting('right', 'left')];
        expect(await linesOf('mocha', files, ...SIDE_BY_SIDE.mocha)).to.have.members([
          'left 2 2',
          'right 2 2',
        ]);
      });

      if (!isShared) return;
      it('is rolled back when a NestJS module builds both for each test', async () => {
        expect(await linesOf('jest', [NEST])).to.eql(times(2, '3 2'));
      });

      it('is rolled back when both come from another copy of TypeORM than ours', async () => {
        const body = `for (const file of Object.keys(require.cache)) if (/[\\\\/]typeorm[\\\\/]/.test(file)) delete require.cache[file];
          const { DataSource: Other } = require('typeorm');
          const [own, second] = [new Other(options), new Other(statsOptions)];
          before(() => second.initialize());
          after(() => second.destroy());
          describeScenarios(own, (test) => twice(test, Withdraw, 'overdrawn', async () => {
            await second.manager.insert(Hit, { id: -1 });
            record(own instanceof dataSource.constructor);
          }));`;
        expect(await linesOf('mocha', [body])).to.eql(times(2, 'false'));
      });

      it('is named in a warning if a hook commits through it before the block has its data source', async () => {
        const body = `let own;
          describeScenarios(() => own, (test) => {
            beforeEach(async () => {
              await (await stats.initialize()).query('UPDATE hit SET id = 77');
              own = await dataSource.initialize();
            });
            afterEach(() => stats.destroy().then(() => own.destroy()));
            test(Withdraw, 'overdrawn', visit('late'));
          });`;
        const run = await bank().test('mocha', [HEAD + body]);
        expect(succeeded(run).stderr).to.include('A hook wrote through a second data source');
        expect(await queryStats('SELECT id FROM hit')).to.eql([{ id: 77 }]);
      });

      it("sees the state and changes it, though the test's body opens it", async () => {
        const body = `describeScenarios(dataSource, (test) => twice(test, Withdraw, 'overdrawn', async () => {
          const other = await new dataSource.constructor(options).initialize();
          const before = await other.manager.count(Account);
          // Past TypeORM, where the driver has a pool.
          await (other.driver.master ?? other.driver.pool?.promise() ?? other).query('DELETE FROM account');
          await other.destroy();
          record(before + ' ' + (await dataSource.manager.count(Account)));
        }));`;
        expect(await linesOf('mocha', [body])).to.eql(times(2, '2 0'));
      });
    });
  }
}
