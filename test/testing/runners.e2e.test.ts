import { expect } from 'chai';
import { DIALECTS } from '../support/databases';
import { exited, succeeded } from '../support/project';
import { runnersOn, SIDE_BY_SIDE, useBank, type BankProject } from './bank-project';

const PASSED = ['ordinary', 'two accounts', 'two accounts', 'no accounts', 'unknown', 'refused', 'paid'];

/** Holds its state, and a row with the same key as the other file's, until that file has one too. */
const meeting = (mine: string, other: string) => `
  describeScenarios(dataSource, (test) => {
    test(Withdraw, 'overdrawn', async () => {
      await dataSource.manager.insert(Currency, { code: 'USD' });
      record('${mine}');
      while (!require('node:fs').readFileSync('record.txt', 'utf8').includes('${other}')) {
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      record('currencies ' + (await dataSource.manager.count(Currency)));
      if (options.type === 'sqljs' || options.type.includes('sqlite')) return;
      record('on ' + (await dataSource.createQueryRunner().getCurrentDatabase()));
    });
  });`;

for (const dialect of DIALECTS) {
  describe(`runners (${dialect})`, () => {
    const bank = useBank(dialect);

    for (const runner of runnersOn(dialect)) {
      describe(`one run of ${runner}`, () => {
        const INLINE = `describeScenarios(dataSource, (test) => {
          test('inline', ({ db, each }) => db.some(Account, { balance: each([5, 6]) }), ({ rows }) => record('has ' + rows.balance));
        });`;
        let run: Awaited<ReturnType<BankProject['test']>>;
        let plan: string;
        before(async () => {
          // One of the bank's cases is impossible.
          exited(1, await bank().cli('solve'));
          plan = bank().read('plan.json');
          // In a process of its own, which must end by itself.
          bank().needsNewProcesses = true;
          run = await bank().test(runner, [`passing(runner); ${INLINE}`]);
          bank().needsNewProcesses = false;
          succeeded(run);
        });
        after(() => bank().write({ 'plan.json': plan }));

        it('goes group by group, with hooks and ordinary tests, and leaves no trace', async () => {
          expect(run.lines.slice(0, -2)).to.have.members(PASSED);
          expect(run.lines.join()).to.include('two accounts,two accounts');
          expect(run.output).to.include("Withdraw.attempt/bank's limit (dead path)");
          await bank().expectUntouched();
        });

        it('adds a case beside its test to the plan, for every command', async () => {
          expect(run.lines.slice(-2)).to.have.members(['has 5', 'has 6']);
          expect((await bank().cli('list')).stdout).to.contain('inline/6');
        });
      });

      it(`${runner} explains failures, and keeps them from the next test`, async () => {
        const run = await bank().test(runner, ['failing(runner);']);
        // mocha's exit code is the number of failures.
        exited(runner === 'mocha' ? 3 : 1, run);
        expect(run.lines, run.output).to.deep.equal(['clean']);
        expect(run.output).to.include('"Withdraw.impossible" has no state (infeasible)');
        expect(run.output).to.include('"Withdraw.overdrawn: slow" did not finish');
        expect(run.output.match(/Inputs: +\{ accountId: -?\d+, amount: \d+ \}/g)).to.have.length.above(1);
        expect(run.output).to.include('Reproduce: npx typeorm-scenarios seed --case Withdraw.overdrawn');
        await bank().expectUntouched();
      });

      it(`${runner} gives parallel workers a database each, and drops it`, async () => {
        const files = [meeting('left', 'right'), meeting('right', 'left')];
        const run = await bank().test(runner, files, ...SIDE_BY_SIDE[runner]);
        succeeded(run);
        expect(run.lines.filter((line) => line === 'currencies 2')).to.have.length(2);
        await bank().expectUntouched();
        if (dialect === 'sqlite') return;
        const used = new Set(run.lines.filter((line) => line.startsWith('on ')).map((line) => line.slice(3)));
        const list = dialect === 'postgres' ? 'SELECT datname FROM pg_database' : 'SHOW DATABASES';
        const left = (await bank().query(list))
          .flatMap(Object.values)
          .filter((name: string) => used.has(name));
        expect([used.size, left.length]).to.deep.equal([2, runner === 'mocha' ? 0 : 1]);
      });
    }
  });
}
