import { expect } from 'chai';
import { findConflict, type Conflict } from '../../src/explain/conflict';
import { Oracle } from '../../src/explain/oracle';
import { conflictClaim, conflictLines } from '../../src/explain/text/conflict';
import type { Model } from '../../src/model/case';
import { findCase } from '../../src/project/choose';
import { modelOf } from '../read/model-file/support';
import { search } from './support';

const TABLES = {
  shelf: { columns: { id: { type: 'int', min: 1, max: 2, primary: true } } },
  country: { columns: { code: { type: 'string', primary: true } } },
  box: {
    columns: {
      id: { type: 'int', min: 1, max: 999, primary: true },
      shelf_id: { type: 'int', references: 'shelf.id' },
      tag: { type: 'string', minLength: 2, maxLength: 3, unique: true },
      size: { type: 'enum', values: ['small', 'large'] },
      kilos: { type: 'int', min: 0, max: 30, nullable: true },
      price: { type: 'decimal', scale: 2, min: 0, max: 100 },
      packed: { type: 'date', min: '2020-01-01' },
      sent: { type: 'date' },
    },
    checks: ['packed < sent'],
  },
};
const INPUTS = { n: { type: 'int', min: 1, max: 5 }, m: { type: 'int' } };

/** Each case's steps, and the lines of its conflict that are no heading and no search as written. */
const CASES: Record<string, [object[], string[]]> = {
  'a bound, without the conditions beside it': [
    [search("box WHERE size = 'small' AND kilos > 30 AND price < 5"), search('shelf', '= 1')],
    ['needs at least 1 row where kilos > 30', 'box.kilos is at most 30'],
  ],
  'a bound that a division reaches past': [
    [search('box WHERE kilos / 1000 > 5000')],
    ['needs at least 1 row where kilos / 1000 > 5000', 'box.kilos is at most 30'],
  ],
  'a date': [
    [search("box WHERE packed < '2019-06-01'")],
    ["needs at least 1 row where packed < '2019-06-01'", "box.packed is no earlier than '2020-01-01'"],
  ],
  'a length': [
    [search("box WHERE tag IN ('a', 'b')")],
    ["needs at least 1 row where tag IN ('a', 'b')", 'box.tag has at least 2 characters'],
  ],
  'NOT NULL': [
    [search('box WHERE sent IS NULL')],
    ['needs at least 1 row where sent IS NULL', 'box.sent is never NULL'],
  ],
  'an enum': [
    [search("box WHERE size != 'small' AND size != 'large'")],
    ["needs at least 1 row where size != 'small' AND size != 'large'", "box.size is one of 'small', 'large'"],
  ],
  'a unique': [
    [search("box WHERE tag = 'ab' AND kilos = 1", '= 2')],
    ["needs at least 2 rows where tag = 'ab'", 'box.tag is unique'],
  ],
  'a check': [
    [search('box WHERE packed = sent')],
    ['needs at least 1 row where packed = sent', 'box has the check packed < sent'],
  ],
  "a parent's range": [
    [search('box WHERE shelf_id = 7')],
    [
      'needs at least 1 row where shelf_id = 7',
      'box.shelf_id is a foreign key to shelf.id',
      'shelf.id is at most 2',
    ],
  ],
  'a required parent': [
    [search('box WHERE kilos = 3'), search('shelf', '= 0')],
    [
      'needs at least 1 row',
      'must find no row',
      'box.shelf_id is a foreign key to shelf.id',
      'box.shelf_id is never NULL',
    ],
  ],
  'too few keys': [
    [search('shelf', '> 2')],
    [
      'needs more than 2 rows',
      'shelf.id is the primary key, so no two rows share it',
      'shelf.id is at least 1, is at most 2, and is never NULL',
    ],
  ],
  "a join's condition": [
    [search('box b JOIN shelf s ON s.id = b.kilos AND b.price > 1 WHERE b.kilos > 5 AND s.id < 2')],
    ['needs at least 1 row where s.id = b.kilos AND b.kilos > 5 AND s.id < 2'],
  ],
  'two counts': [
    [search('box WHERE kilos > 5 AND price = 1', '= 3'), search('box WHERE kilos > 2', '< 3')],
    ['needs at least 3 rows where kilos > 5', 'must find fewer than 3 rows'],
  ],
  "an input's range": [
    [{ guard: ':m > 0 AND :n > 5' }],
    [':m > 0 AND :n > 5', 'needs :n > 5', ':n is at most 5'],
  ],
  'guards alone': [
    [{ guard: ':n < :m' }, { guard: ':m < :n' }],
    [':n < :m', ':m < :n'],
  ],
  'decimal places': [
    [search('box WHERE price > 1 AND price < 1.01')],
    ['needs at least 1 row where price > 1 AND price < 1.01', 'box.price has 2 decimal places'],
  ],
  'a comparison with NULL': [
    [search('box WHERE kilos IS NULL AND NOT (kilos = 3)')],
    [
      'needs at least 1 row where kilos IS NULL AND NOT (kilos = 3)',
      'A comparison with NULL is never true, and neither is its NOT.',
    ],
  ],
  'a kept table': [
    [search("country WHERE code = 'XX'")],
    ["needs at least 1 row where code = 'XX'", 'country is kept, so it has only the 1 row in the database'],
  ],
};

describe('the conflict in a case with no solution', () => {
  let model: Model;
  const found = new Map<string, Conflict | string>();

  before(async () => {
    const cases = Object.entries(CASES).map(([name, [steps]]) => ({ name, inputs: INPUTS, steps }));
    const read = await modelOf({
      tables: TABLES,
      cases: [...cases, { name: 'fine', steps: [search('box', '= 2')] }],
    });
    const country = { ...read.schema.get('country')!, kept: [{ code: 'NL' }] };
    model = { ...read, schema: new Map([...read.schema, ['country', country]]) };
    const oracle = new Oracle(model, {});
    await Promise.all(
      model.cases.map(async (each) => found.set(each.name, await findConflict([each], oracle))),
    );
  });

  for (const [name, [, expected]] of Object.entries(CASES)) {
    it(`names ${name}`, () => {
      const conflict = found.get(name) as Conflict;
      expect(conflict.doubtful).to.deep.equal([]);
      const lines = conflictLines(conflict, model)
        .filter((line) => line.startsWith(' ') && !line.includes('SELECT'))
        .map((line) => line.replace(/^\s+(\S+1\.json:\d+: )?/, ''));
      expect(lines).to.deep.equal(expected);
    });
  }

  it('is not made up for a case that has a solution', () => {
    expect(found.get('fine')).to.equal('possible');
  });

  it('is not claimed when there is no time to prove it', async () => {
    const oracle = new Oracle(model, { timeLimit: 0 });
    expect(await findConflict([findCase('a check', model)], oracle)).to.equal('unknown');
    expect(oracle.cutShort).to.equal(true);
  });

  it('marks the parts that are not proved to be needed', () => {
    const { items } = found.get('a check') as Conflict;
    const conflict = { items, doubtful: items.slice(-1) };
    expect(conflictClaim(conflict)).to.include('It was not proved that all of them play a part');
    expect(conflictLines(conflict, model).join('\n')).to.match(
      /packed < sent\n +\(some or all of this may play no part\)$/,
    );
  });
});
