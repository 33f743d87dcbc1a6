import { expect } from 'chai';
import { groupFault } from '../../src/model/evaluate/group';
import type { PlainRow } from '../../src/model/schema';
import { modelOf } from '../read/model-file/support';

const ID = { type: 'int', min: 1, max: 99, primary: true };
const MODEL = {
  tables: {
    shelf: { columns: { id: ID } },
    book: {
      columns: {
        id: ID,
        shelf: { type: 'int', references: 'shelf.id' },
        code: { type: 'string', maxLength: 3, unique: true },
        pages: { type: 'int', min: 1 },
      },
      checks: ['pages != 13'],
    },
  },
  cases: [
    {
      name: 'long',
      inputs: { least: { type: 'int', max: 500 } },
      steps: [
        { guard: ':least > 100' },
        { search: 'SELECT * FROM book WHERE pages >= :least', count: '= 1' },
      ],
    },
  ],
};

async function faultWith(second: PlainRow, least = 200) {
  const book = [
    { id: 1, shelf: 1, code: 'a', pages: 300 },
    { id: 2, shelf: 1, code: 'b', pages: 50, ...second },
  ];
  const group = { id: 1, rows: { shelf: [{ id: 1 }], book }, cases: [{ name: 'long', inputs: { least } }] };
  return groupFault(group, await modelOf(MODEL), 0n);
}

describe('the last check of a group', () => {
  it('passes a group that holds', async () => expect(await faultWith({})).to.equal(undefined));

  for (const [row, fault] of [
    [{ pages: 200 }, /^long: .*pages >= :least/],
    [{ pages: 13 }, /breaks the check pages != 13/],
    [{ pages: 0 }, /^book\.pages /],
    [{ pages: null }, /^book\.pages /],
    [{ pages: 'many' }, /pages/],
    [{ id: 1 }, /duplicate in \(id\)/],
    [{ code: 'a' }, /duplicate in \(code\)/],
    [{ code: 'long' }, /^book\.code /],
    [{ shelf: 2 }, /refers to a missing shelf/],
  ] as const) {
    it(`fails a row with ${JSON.stringify(row)}`, async () => expect(await faultWith(row)).to.match(fault));
  }

  it('fails an input that breaks a guard or its range', async () => {
    expect(await faultWith({}, 100)).to.match(/^long: .*:least > 100/);
    expect(await faultWith({ pages: 900 }, 501)).to.match(/^long: .*least/);
  });
});
