import { expect } from 'chai';
import type { Plan } from '../../src/model/plan';
import { summarize } from '../../src/cli/summary';
import { modelFile } from '../plan/support';
import { modelOf } from '../read/model-file/support';

describe('the summary of a plan that ran out of time', () => {
  it('counts the missing cases beside the totals, and lists ten of them and every other failure', async () => {
    const model = await modelOf(modelFile('core-0015'));
    const names = model.cases.map(({ name }) => name);
    const plan: Plan = {
      groups: [{ id: 1, rows: {}, cases: names.slice(0, 2).map((name) => ({ name, inputs: {} })) }],
      unsolved: names
        .slice(2)
        .map((name, at) => ({ name, reason: at < 12 ? 'timeout' : 'infeasible', detail: 'why' })),
      lowerBound: 1,
      perCaseRows: 0,
      cutShort: true,
    };
    const summary = summarize(plan, model);
    expect(summary)
      .to.contain('with 0 rows. 12 other cases ran out of time.')
      .and.contain('2 more cases ran out of time.')
      .and.contain(`"${names[14]}" has no solution`);
    expect(summary.match(/was not solved/g)).to.have.length(10);
  });
});
