import { expect } from 'chai';
import { DIALECTS } from '../support/databases';
import { exited, succeeded, useProjects } from '../support/project';
import { runnersOn, useBank } from './bank-project';

/** Each runner's way to fake the timers at `now`, and to restore them. mocha has none, and takes sinon's, which fake nextTick too. */
const TIMERS = {
  mocha: `let clock;
    const timers = require('@sinonjs/fake-timers');
    const fake = (now) => void (clock = timers.install({ now, toFake: Object.keys(timers.timers) }));
    const restore = () => void clock?.uninstall();`,
  jest: `const fake = (now) => void jest.useFakeTimers({ now });
    const restore = () => void jest.useRealTimers();`,
  vitest: `const fake = (now) => void framework.vi.useFakeTimers({ now });
    const restore = () => void framework.vi.useRealTimers();`,
  'node-test': `const fake = (now) => framework.mock.timers.enable({ now });
    const restore = () => framework.mock.timers.reset();`,
};

/** The case holds a row that ends within a minute from now. */
const HEAD = `
  const { Between } = require('typeorm');
  const { Hold } = require('../entities.js');
  const at = (year) => { restore(); fake(new Date(year + '-06-01T12:00:00Z')); };
  const held = (test, title) => test(Withdraw, 'held', async ({ rows }) => {
    const holds = await dataSource.manager.countBy(Hold, { until: Between(new Date(), new Date(Date.now() + 60_000)) });
    record([title, new Date(rows.hold.until).getUTCFullYear(), holds, await dataSource.manager.count(Currency)].join(' '));
  }, { title });
  const write = () => dataSource.manager.insert(Currency, { code: 'USD' });`;

const BLOCKS = `
  at(1971);
  describeScenarios(dataSource, (test) => {
    describe('as the file left it', () => held(test, 'file'));
    describe('moved', () => {
      let year = 2199;
      beforeEach(() => at(year--));
      held(test, 'later');
      held(test, 'earlier');
    });
    describe('written first', () => {
      beforeEach(() => write().then(() => at(2001)));
      held(test, 'written');
    });
    describe('restored', () => {
      beforeEach(restore);
      held(test, 'real');
    });
  });`;

const SCENARIO = `
  const { MoreThan, Raw } = require('typeorm');
  const { Case, Scenario } = require('typeorm-scenarios');
  const { Hold } = require('./entities.js');
  const pending = Raw((until) => until + ' > CURRENT_TIMESTAMP');
  class Server {
    alone({ db }) { db.one(Hold, { until: pending }); }
    both({ db, now }) { db.one(Hold, { until: pending }); db.one(Hold, { until: MoreThan(now) }); }
  }
  for (const name of ['alone', 'both']) Case()(Server.prototype, name, Object.getOwnPropertyDescriptor(Server.prototype, name));
  Scenario()(Server);
  module.exports = { Server, pending };`;

describe('our own timers', () => {
  const create = useProjects();

  it('stay real if the test uninstalls its fakes while a query runs', async () => {
    const program = `const { withRealTicks } = require(${JSON.stringify(require.resolve('../../dist/src/testing/fake-timers.js'))});
      const real = [process.nextTick, setImmediate];
      const clock = require('@sinonjs/fake-timers').install({ toFake: ['nextTick', 'setImmediate'] });
      withRealTicks(() => new Promise(setImmediate).then(() => clock.uninstall()))
        .then(() => console.log(real[0] === process.nextTick, real[1] === setImmediate));`;
    expect(succeeded(await create().link('@sinonjs').node('-e', program)).stdout.trim()).to.equal(
      'true true',
    );
  });

  it('run when fake ones were installed before they loaded', async () => {
    const program = `require('node:test').mock.timers.enable({ now: 0 });
      const timers = require(${JSON.stringify(require.resolve('../../dist/src/database/real-timers.js'))});
      timers.nextEventLoopTurn()
        .then(() => timers.endsWithin(new Promise(() => {}), 1))
        .then((ended) => console.log(ended, timers.realNow() >= ${Date.now()}, Date.now()));`;
    expect(succeeded(await create().node('-e', program)).stdout.trim()).to.equal('false true 0');
  });
});

for (const dialect of DIALECTS) {
  describe(`fake timers (${dialect})`, () => {
    const bank = useBank(dialect);
    before(() => (bank().write({ 'server.scenario.js': SCENARIO }).needsNewProcesses = true));
    afterEach(() => bank().expectUntouched());

    for (const runner of runnersOn(dialect)) {
      it(`move the state of a case that uses now, under ${runner}`, async () => {
        const run = await bank().test(runner, [TIMERS[runner] + HEAD + BLOCKS]);
        succeeded(run);
        expect(run.lines).to.have.members([
          'file 1971 1 1',
          'later 2199 1 1',
          'earlier 2198 1 1',
          'written 2001 1 2',
          `real ${new Date().getUTCFullYear()} 1 1`,
        ]);
      });
    }

    it('do not stop our own work, even with nextTick, when installed before the package loads', async () => {
      const setup = `jest.useFakeTimers({ now: new Date('2001-06-01') });`;
      bank().write({ 'setup.js': setup });
      const body = `describeScenarios(dataSource, (test) => {
        test(Withdraw, 'held', ({ rows }) => record(new Date(rows.hold.until).getUTCFullYear()));
        test(Withdraw, 'overdrawn', () => record('untimed'));
      });`;
      const run = await bank().test('jest', [body], '--setupFiles=./setup.js');
      succeeded(run);
      expect(run.lines).to.have.members(['2001', 'untimed']);
    });

    it("say when a case compares with the database's own clock", async () => {
      const body = `const { Server, pending } = require('../server.scenario.js');
        at(2001);
        describeScenarios(dataSource, (test) => {
          for (const name of ['alone', 'both'])
            test(Server, name, async () => record(name + ' ' + (await dataSource.manager.countBy(Hold, { until: pending }))));
        });`;
      const run = await bank().test('mocha', [TIMERS.mocha + HEAD + body]);
      // sql.js reads JavaScript's clock.
      if (bank().env.BANK?.includes('sqljs')) return void expect(run.lines).to.eql(['alone 1', 'both 1']);
      expect(exited(1, run).stderr).to.include('"Server.alone" compares with the database\'s own clock');
      expect(run.stdout).to.match(
        /"Server.both" compares with the database's own clock.*no state suits both/,
      );
      expect(run.lines).to.eql(['alone 1']);
    });
  });
}
