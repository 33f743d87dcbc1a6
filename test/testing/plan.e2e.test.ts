import { rmSync, utimesSync } from 'node:fs';
import { expect } from 'chai';
import { assignShards } from '../../src/testing/plan/shard';
import { DIALECTS } from '../support/databases';
import { exited, succeeded } from '../support/project';
import { RUNNERS, SIDE_BY_SIDE, useBank, type RunnerName } from './bank-project';

const FLOW = `describeScenarios(dataSource, (test) => test(Withdraw, 'attempt', ({ outcome }) => record(outcome)));`;
const CASE = `describeScenarios(dataSource, (test) => test(Withdraw, 'overdrawn', () => record('ran')));`;
const SPY = `after(() => record(Object.keys(require.cache).filter((file) => /minizinc|plan.solve\\.js|modules.typescript/.test(file))));`;

describe("the tests' plan", () => {
  const bank = useBank('sqlite');
  afterEach(() => {
    delete bank().env.CI;
    bank().needsNewProcesses = false;
  });

  it('is solved once for parallel workers', async () => {
    rmSync(bank().path('plan.json'), { force: true });
    const run = await bank().test('mocha', [CASE, CASE], '--parallel', '--jobs=2');
    succeeded(run);
    expect(run.output.match(/Bringing plan.json up to date/g)).to.have.length(1);
    expect(run.lines).to.deep.equal(['ran', 'ran']);
  });

  it('is an error under CI when a scenario has changed, and is solved otherwise', async () => {
    succeeded(await bank().test('mocha', [CASE]));
    const plan = bank().edit('bank.scenario.js', "'poor'", "'short'").read('plan.json');
    bank().env.CI = 'true';
    expect(exited(1, await bank().test('mocha', [FLOW])).stdout).to.include('The plan is out of date');
    expect(bank().read('plan.json')).to.equal(plan);

    delete bank().env.CI;
    const run = await bank().test('mocha', [FLOW]);
    expect(succeeded(run).stdout).to.match(/Withdraw\.attempt\/.*not short/);
    expect(run.lines).to.have.members(['unknown', 'refused', 'paid']);
    bank().needsNewProcesses = true;
    expect((await bank().test('mocha', [FLOW + SPY])).lines.at(-1), 'heavy modules').to.equal('');
  });

  it('is solved in the test process for a project with no data source file, keeping other cases', async () => {
    bank().edit('typeorm-scenarios.config.json', 'data-source.js', 'absent.js');
    rmSync(bank().path('plan.json'), { force: true });
    const renamed = `class Other extends Withdraw {} require('typeorm-scenarios').Scenario({ input: require('../bank.scenario.js').WithdrawInput })(Other);`;
    const other = renamed + CASE.replace('Withdraw', 'Other');
    expect((await bank().test('mocha', [FLOW])).lines).to.have.members(['unknown', 'refused', 'paid']);
    succeeded(await bank().test('mocha', [other]));
    bank().env.CI = 'true';
    expect(succeeded(await bank().test('mocha', [FLOW, other])).stdout).to.include('4 passing');
  });
});

describe("the tests' plan, after an edit to a scenario", () => {
  const bank = useBank('sqlite');
  /** A scenario that no test imports. A third account would break it. */
  const OTHER = `const { Case, Scenario } = require('typeorm-scenarios');
    const { Account } = require('./entities.js');
    class Audit {
      twoAccounts({ db }) { db.count(Account, {}, 2); }
    }
    Case()(Audit.prototype, 'twoAccounts');
    Scenario()(Audit);
    module.exports = { Audit };`;
  const files: Record<string, string> = {};
  const hasRunCommand = () => bank().read('programs.txt').includes('solve-for-tests');
  const editFlow = () =>
    bank().edit(
      'bank.scenario.js',
      "return 'unknown';",
      "return when(input.amount, 7) ? 'seven' : 'unknown';",
    );
  const editCase = () => bank().edit('bank.scenario.js', 'Account, {}, 2)', 'Account, {}, 3)');

  before(async () => {
    const note = `require('node:fs').appendFileSync('programs.txt', process.argv[1] + '\\n');`;
    bank().write({
      'other.scenario.js': OTHER,
      'data-source.js': `${bank().read('data-source.js')}\n${note}`,
    });
    await bank().cli('solve');
    for (const file of ['bank.scenario.js', 'other.scenario.js', 'plan.json'])
      files[file] = bank().read(file);
  });
  beforeEach(() => {
    bank().write({ ...files, 'programs.txt': '' });
    const ago = (seconds: number) => Date.now() / 1000 - seconds;
    for (const file of Object.keys(files))
      utimesSync(bank().path(file), ago(9), ago(file === 'plan.json' ? 5 : 9));
  });
  const expectUpToDate = async () =>
    expect((await bank().cli('solve', '--check')).stderr).to.include('plan.json is up to date');

  for (const runner of Object.keys(RUNNERS) as RunnerName[]) {
    it(`is solved once by ${runner}'s workers, with a test for each new path, and holds for other files`, async () => {
      editCase();
      editFlow();
      const run = await bank().test(runner, [FLOW, CASE], ...SIDE_BY_SIDE[runner]);
      succeeded(run);
      expect(run.lines).to.have.members(['seven', 'unknown', 'refused', 'paid', 'ran']);
      expect(run.output)
        .to.include('no Account/input.amount = 7')
        .and.include('no Account/input.amount != 7');
      expect(run.output.match(/Bringing plan.json up to date/g)).to.have.length(1);
      expect(hasRunCommand()).to.equal(false);
      await expectUpToDate();
    });
  }

  it('loses the cases that were deleted, though the tests do not need that', async () => {
    bank().edit('bank.scenario.js', /emptyBank/g, 'noAccounts');
    succeeded(await bank().test('mocha', [CASE]));
    expect(bank().read('plan.json')).to.include('Withdraw.noAccounts').and.not.include('emptyBank');
  });

  it('is left to the command if another scenario file connects as it loads, which is not obeyed', async () => {
    const wipe = `new (require('typeorm').DataSource)({ ...require('./data-source.js').options, dropSchema: true }).initialize();`;
    editCase().write({ 'other.scenario.js': OTHER + wipe });
    expect(succeeded(await bank().test('mocha', [CASE])).stdout).to.include('1 passing');
    expect(hasRunCommand()).to.equal(true);
    await bank().expectUntouched();
  });

  it("is left to the command if the tests' setup changes a scenario that was not edited", async () => {
    bank().write({ 'other.scenario.js': OTHER.replace('{}, 2', '{}, globalThis.mocked ?? 2') });
    utimesSync(bank().path('other.scenario.js'), 1, 1);
    editCase();
    succeeded(await bank().test('mocha', [`globalThis.mocked = 5; ${CASE}`]));
    await expectUpToDate();
  });

  it('names a mistake in another scenario file', async () => {
    editCase().write({ 'other.scenario.js': OTHER.replace('Account, {}', 'Account, { colour: 1 }') });
    expect(exited(1, await bank().test('mocha', [CASE])).stdout).to.match(/other\.scenario\.js.*colour/);
  });
});

describe("the tests' plan, before the migrations have run", () => {
  const bank = useBank(DIALECTS.at(-1) ?? 'sqlite');
  const MIGRATION = `class Migration1700000000000 {
      up(runner) { return runner.query('CREATE UNIQUE INDEX one_each ON account (balance)'); }
    }
    dataSource.setOptions({ migrations: [Migration1700000000000], migrationsRun: process.env.RUN === 'yes' });`;

  it('comes with a warning, and is solved again once they have', async () => {
    bank().write({ 'data-source.js': bank().read('data-source.js') + MIGRATION });
    const { stderr } = await bank().cli('solve', '--check');
    expect(stderr).to.contain('has not run 1 migration: Migration1700000000000');

    rmSync(bank().path('plan.json'), { force: true });
    bank().env.RUN = 'yes';
    expect(succeeded(await bank().test('mocha', [CASE])).stdout).to.include('1 passing');
    expect((await bank().cli('solve', '--check')).stderr).not.to.contain('has not run');
  });
});

describe("the tests' plan, on a database that is a migration behind", () => {
  const bank = useBank('sqlite');
  const MIGRATIONS = `
    class Old1700000000000 { async up() {} }
    class New1700000000001 {
      up(runner) { return runner.query('CREATE UNIQUE INDEX one_each ON account (balance)'); }
      down(runner) { return runner.query('DROP INDEX one_each'); }
    }
    dataSource.setOptions({ migrations: [Old1700000000000, New1700000000001] });`;
  const call = async (method: string) => {
    const program = `require('./data-source.js').dataSource.initialize().then((source) => source.${method}())`;
    succeeded(await bank().node('-e', program));
  };

  it('stays as it is, also after an edit, and the tests name the migration', async () => {
    bank().write({ 'data-source.js': bank().read('data-source.js') + MIGRATIONS });
    await call('runMigrations');
    succeeded(await bank().test('mocha', [CASE]));
    const plan = bank().read('plan.json');
    await call('undoLastMigration');
    bank().edit('bank.scenario.js', "'poor'", "'short'");
    const run = exited(1, await bank().test('mocha', [CASE]));
    expect(run.stdout).to.include('has not run 1 migration: New1700000000001');
    expect(bank().read('plan.json')).to.equal(plan);
  });
});

describe('dealGroups', () => {
  it('balances shards by their cases', () => {
    const groups = [2, 5, 3].map((size, at) => ({ id: at + 1, rows: {}, cases: Array(size).fill({}) }));
    const dealt = assignShards(groups, 2);
    expect(groups.map((group) => dealt.get(group))).to.deep.equal([1, 0, 1]);
  });
});
