import { expect } from 'chai';
import { solve } from '../../src/solve/solve';
import { modelOf } from '../read/model-file/support';
import { bruteForce, TEXTS } from './brute-force';
import { models, type Size } from './models';
import { assertOnModels, TIMEOUT } from './runs';

const FIELDS: Size['fields'] = [
  { type: 'int', min: 0, max: 2 },
  { type: 'decimal', scale: 1, min: 0.1, max: 0.2 },
  { type: 'enum', values: ['open', 'paid'] },
  { type: 'boolean' },
  { type: 'date', min: '2024-02-29', max: '2024-03-01' },
];
const TWO_ROWS = { rows: 2, tables: 1, columns: 2, inputs: 1, cases: 6 };
const SIZES: Record<string, Size> = {
  'one table': { fields: FIELDS, rows: 3, tables: 1, columns: 1, inputs: 1, cases: 6 },
  'one wider table': { ...TWO_ROWS, fields: FIELDS },
  'two tables': { fields: FIELDS, rows: 2, tables: 2, columns: 1, inputs: 1, cases: 6 },
  'wide numbers and times': {
    ...TWO_ROWS,
    fields: [
      { type: 'int', min: '9007199254740991', max: '9007199254740993' },
      { type: 'int', min: 2147483647, max: 2147483648 },
      { type: 'decimal', scale: 12, min: '0.999999999999', max: '1.000000000001' },
      { type: 'timestamp', min: '2024-02-28T23:59:59.999Z', max: '2024-02-29T00:00:00.001Z' },
    ],
    values: {
      int: [1, 2, 2147483647, 2147483648, '9007199254740992', '9007199254740993'],
      decimal: ['0.999999999999', '1.0', '0.000000000001'],
    },
  },
};
const STRINGS: Size = { ...TWO_ROWS, fields: [{ type: 'string', maxLength: 2 }], values: { string: TEXTS } };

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

  // Other texts may make more cases possible and fewer states enough, so only what was found counts.
  it('solve every case that a few texts can, and prove no higher bound: strings', async () => {
    await assertOnModels(models(STRINGS), 4, async (json) => {
      const read = await modelOf(json);
      const supported = read.cases.filter(({ unsupported }) => !unsupported);
      const { infeasible, fewest } = bruteForce({ ...read, cases: supported });
      const cases = supported.filter((each) => !infeasible.includes(each));

      const { unsolved, lowerBound } = await solve({ ...read, cases }, { jobs: 1 });
      expect(unsolved, JSON.stringify(unsolved)).to.deep.equal([]);
      expect(lowerBound, 'the lower bound').to.be.at.most(fewest);
    });
  });
});
