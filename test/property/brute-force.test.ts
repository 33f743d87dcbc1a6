import { expect } from 'chai';
import { solve } from '../../src/plan/solve';
import { modelOf } from '../read/model-file/support';
import { bruteForce } from './brute-force';
import { models, type Size } from './models';
import { assertOnModels, TIMEOUT } from './runs';

const FIELDS: Size['fields'] = [
  { type: 'int', min: 0, max: 2 },
  { type: 'decimal', scale: 1, min: 0.1, max: 0.2 },
  { type: 'enum', values: ['open', 'paid'] },
  { type: 'boolean' },
  { type: 'date', min: '2024-02-29', max: '2024-03-01' },
];
const SIZES: Record<string, Size> = {
  'one table': { fields: FIELDS, rows: 3, tables: 1, columns: 1, inputs: 1, cases: 6 },
  'one wider table': { fields: FIELDS, rows: 2, tables: 1, columns: 2, inputs: 1, cases: 6 },
  'two tables': { fields: FIELDS, rows: 2, tables: 2, columns: 1, inputs: 1, cases: 6 },
};

describe('random models with tiny domains, against trying every state', function () {
  this.timeout(TIMEOUT);

  for (const [title, size] of Object.entries(SIZES)) {
    it(`have the same infeasible cases and the same fewest states: ${title}`, async () => {
      await assertOnModels(models(size), 6, async (json) => {
        const read = await modelOf(json);
        const model = { ...read, cases: read.cases.filter(({ unsupported }) => !unsupported) };
        const { infeasible, fewest } = bruteForce(model);

        const { groups, unsolved, lowerBound } = await solve(model, { jobs: 1 });
        expect(
          unsolved.map(({ name, reason }) => `${name}: ${reason}`),
          JSON.stringify(unsolved),
        ).to.have.members(infeasible.map(({ name }) => `${name}: infeasible`));
        expect(lowerBound, 'the lower bound').to.be.at.most(fewest);
        expect(groups.length, 'the number of states').to.equal(fewest);
      });
    });
  }
});
