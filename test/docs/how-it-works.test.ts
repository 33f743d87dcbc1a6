import { expect } from 'chai';
import { modelFile, reasonsOf, sizeOf, solveAndListModels } from '../plan/support';
import { page } from '../support/docs';

describe('docs/how-it-works.md', () => {
  it('tells what each stage makes of its suite', async () => {
    const { plan, models } = await solveAndListModels(modelFile('bank'));
    const { states, rows } = sizeOf(plan);
    expect(page('docs/how-it-works.md')).to.contain(`in ${states} states (the minimum), with ${rows} rows.`);
    expect([plan.lowerBound, reasonsOf(plan)]).to.deep.equal([2, { absurd: 'infeasible' }]);
    expect(plan.groups[1]?.cases.map(({ name }) => name)).to.deep.equal(['none rich']);
    expect(models).to.deep.equal(['0001-alone.mzn', '0002-append.mzn']);
  });
});
