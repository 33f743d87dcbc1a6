import { expect } from 'chai';
import { findConflict } from '../../src/explain/conflict';
import { Oracle } from '../../src/explain/oracle';
import { casesIn, conditionsIn } from '../../src/explain/premise';
import { stepsOf } from '../../src/explain/trial';
import type { Case, Model } from '../../src/model/case';
import { bruteForce } from '../property/brute-force';
import { models, type Size } from '../property/models';
import { assertOnModels, TIMEOUT } from '../property/runs';
import { modelOf } from '../read/model-file/support';

const SIZE: Size = {
  fields: [{ type: 'int', min: 0, max: 2 }, { type: 'enum', values: ['open', 'paid'] }, { type: 'boolean' }],
  rows: 2,
  tables: 2,
  columns: 1,
  inputs: 1,
  cases: 4,
};

function canShare(cases: readonly Case[], model: Model) {
  const { infeasible, fewest } = bruteForce({ ...model, cases });
  return infeasible.length === 0 && fewest <= 1;
}

describe('conflicts in random models with tiny domains, against trying every state', function () {
  this.timeout(TIMEOUT);

  it('are found just where there is one, and their conditions alone have no state', async () => {
    let conflicts = 0;
    await assertOnModels(models(SIZE), 4, async (json) => {
      const model = await modelOf(json);
      const cases = model.cases.filter(({ unsupported }) => !unsupported);
      const oracle = new Oracle(model, {});
      const check = async (some: Case[]) => {
        const found = await findConflict(some, oracle);
        const names = some.map(({ name }) => name).join();
        if (canShare(some, model)) return void expect(found, names).to.equal('possible');
        if (typeof found === 'string') throw new Error(`${names} has a conflict, but is said to be ${found}`);
        const reduced = casesIn(found.items).map((each) => ({
          ...each,
          steps: each.steps.flatMap((step) => stepsOf(conditionsIn(found.items, each, step))),
        }));
        expect(canShare(reduced, model), names).to.equal(false);
        conflicts++;
      };
      await Promise.all([...cases.map((each) => check([each])), check(cases.slice(0, 2))]);
    });
    expect(conflicts).to.be.above(0);
  });
});
