import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describeDatabases } from '../support/databases';
import { CHECKOUT, runIn, succeeded } from '../support/project';

const committedPlan = () => readFileSync(join(CHECKOUT, 'seeds/plan.json'), 'utf8');

// `npm run seed:scenarios` and `npm test` cover SQLite, which is the example's default.
describeDatabases('the example application', { dialects: ['postgres', 'mysql'] }, (database) => {
  async function npmRun(...args: string[]) {
    const { url } = database.scratch.options as { url: string };
    return succeeded(await runIn(CHECKOUT, { CI: 'true', DATABASE_URL: url }, 'npm', ['run', ...args]));
  }

  it('has a plan that is up to date before its tables exist', async () => {
    expect((await npmRun('check:plan')).stderr).to.contain('is up to date');
  });

  it('seeds from the committed plan', async () => {
    const before = committedPlan();
    expect((await npmRun('seed:scenarios')).stderr)
      .to.contain('Proved')
      .and.not.contain('out of date');
    expect(committedPlan()).to.equal(before);
  });

  it('passes its tests', async () => {
    expect((await npmRun('test:example')).stdout).to.match(/\d\d+ passing/);
  });
});
