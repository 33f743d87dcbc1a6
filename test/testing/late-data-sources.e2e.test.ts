import { expect } from 'chai';
import { DIALECTS } from '../support/databases';
import { exited, succeeded } from '../support/project';
import { useBank, type RunnerName } from './bank-project';

const HEAD = `let app;
  const open = async () => (app = await new dataSource.constructor(options).initialize());
  const reopen = () => dataSource.destroy().then(() => dataSource.initialize());
  const add = (source, code) => source.transaction((manager) => manager.insert(Currency, { code }));
  const write = (source) => Promise.all([add(source, 'USD'), source.manager.insert(Currency, { code: 'CHF' })]);
  const tests = (test, source) => ['first', 'second'].forEach((title) =>
    test(Withdraw, 'overdrawn', async () => {
      const { manager } = source();
      record(await manager.count(Account) + ' accounts, ' + await manager.count(Currency) + ' currencies');
      await source().query('DELETE FROM account');
    }, { title }));`;

const BUILD = 'beforeEach(() => open().then(write)); afterEach(() => app.destroy());';

const MIGRATION = `class Euro1700000000000 { up(runner) { return runner.manager.insert(Currency, { code: 'EUR' }); } }`;

/** Options, and how the hook fills the kept table. */
const EMPTY = [
  ['in memory', '', "add(app, 'EUR')"],
  ['a new file', `location: 'new.sqlite', autoSave: true, migrations: [${MIGRATION}]`, 'app.runMigrations()'],
] as const;

for (const dialect of DIALECTS) {
  describe(`a data source that is initialized while a block runs (${dialect})`, () => {
    const bank = useBank(dialect);
    const expectLines = async (runner: RunnerName, body: string, line: string) => {
      const run = await bank().test(runner, [HEAD + body]);
      succeeded(run);
      expect(run.lines).to.deep.equal([line, line]);
    };
    afterEach(() => bank().expectUntouched());

    for (const runner of ['mocha', 'jest'] as const) {
      it(`is isolated in the hook that builds it, under ${runner}`, () =>
        expectLines(
          runner,
          `describeScenarios(() => app, (test) => { ${BUILD} tests(test, () => app); });`,
          '2 accounts, 3 currencies',
        ));
    }

    it('is isolated in a hook around the block', () =>
      expectLines(
        'mocha',
        `${BUILD} describeScenarios(() => app, (test) => tests(test, () => app));`,
        '2 accounts, 1 currencies',
      ));

    it('is isolated after a hook has closed and opened it', () =>
      expectLines(
        'mocha',
        'describeScenarios(dataSource, (test) => { beforeEach(reopen); tests(test, () => dataSource); });',
        '2 accounts, 1 currencies',
      ));

    for (const [kind, given, fill] of dialect === 'sqlite' ? EMPTY : []) {
      it(`lets the hook build a database that is ${kind}`, () => {
        const build = `beforeEach(async () => {
          app = await new dataSource.constructor({ type: 'sqljs', entities: options.entities, ${given} }).initialize();
          await app.query('CREATE TABLE IF NOT EXISTS other (id int)');
          await app.synchronize();
          await ${fill};
        });
        afterEach(() => app.destroy());`;
        const body = `describeScenarios(() => app, (test) => { ${build} tests(test, () => app); });`;
        return expectLines('mocha', body, '2 accounts, 1 currencies');
      });
    }

    it('is refused to a test that closes and opens it', async () => {
      const body = `describeScenarios(dataSource, (test) =>
        test(Withdraw, 'overdrawn', () => reopen().then(() => dataSource.query('DELETE FROM account'))));`;
      const run = await bank().test('mocha', [HEAD + body]);
      expect(exited(1, run).stdout).to.include('initialized its data source anew');
    });
  });
}
