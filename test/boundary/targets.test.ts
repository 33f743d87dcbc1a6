import { expect } from 'chai';
import { targetsOf } from '../../src/boundary/targets';
import type { Search } from '../../src/model/case';
import { DAY, HOUR, SECOND, type Plain } from '../../src/model/domain';
import { caseFault } from '../../src/model/evaluate/steps';
import { filtersOf } from '../../src/model/joins';
import { sqlOf } from '../../src/model/printer';
import { readValues } from '../../src/model/state';
import { modelOf } from '../read/model-file/support';
import { SHELVES } from './support';

const MIDNIGHT = BigInt(Date.UTC(2027, 2, 10));
const [INT, MONEY] = [{ type: 'int' }, { type: 'decimal', scale: 2 }];
const [DATE, TIME] = [{ type: 'date' }, { type: 'timestamp' }];

async function read(step: object, inputs: object = { n: INT }) {
  const { cases, schema } = await modelOf({ tables: SHELVES, cases: [{ name: 'c', inputs, steps: [step] }] });
  return { each: cases[0]!, targets: targetsOf(cases[0]!, schema) };
}

/** The values of :x that are on the guard's first edge, with :y fixed, at each of the given moments. */
async function onEdge(guard: string, type: object, values: Plain[], y: Plain = null, moments = [MIDNIGHT]) {
  const { each, targets } = await read({ guard }, { x: type, y: { ...type, nullable: true } });
  const holds = (x: Plain, now: bigint) =>
    !caseFault({ ...each, steps: targets[0]!.steps }, new Map(), readValues({ x, y }, each.inputs, now), {
      now,
    });
  return values.filter((x) => moments.every((now) => holds(x, now)));
}

/** Each near miss of a search, as the condition that it fails and the conditions that it meets. */
async function nearMisses(search: string, count = '= 0') {
  const { targets } = await read({ search, count });
  return targets
    .filter(({ kind, hopeless }) => kind === 'near miss' && !hopeless)
    .map(({ subject, steps }) => [
      subject,
      filtersOf((steps[0] as Search).query)
        .map((test) => sqlOf(test))
        .join(', '),
    ]);
}

describe('the edge of a comparison', () => {
  const integers = Array.from({ length: 41 }, (_, at) => at - 20);

  for (const [guard, edge] of Object.entries({
    ':x >= 5': 5,
    ':x > 5': 6,
    ':x <= -5': -5,
    ':x < -5': -6,
    '5 < :x': 6,
    '5 >= :x': 5,
    'NOT (:x < 5)': 5,
    ':x >= 2.5': 3,
    ':x < -2.5': -3,
    ':x > :y': 8,
    ':x <= :y': 7,
    ':x - :y <= 4': 11,
    ':x + :y > 9.5': 3,
    ':x * 3 > 10': 4,
    ':x / 4 >= 3': 12,
    '20 - :x * 3 > 10': 3,
  })) {
    it(`is ${edge} for ${guard}`, async () => {
      expect(await onEdge(guard, INT, integers, 7)).to.deep.equal([edge]);
    });
  }

  it('is one unit of the last place for decimals', async () => {
    const values = ['0.19', '0.20', '0.21', '0.22', '1.00', '1.01', '2.00'];
    expect(await onEdge(':x > 1', MONEY, values)).to.deep.equal(['1.01']);
    expect(await onEdge(':x > 0.205', MONEY, values)).to.deep.equal(['0.21']);
    // In floating point, 0.2 + 0.01 is not 0.21.
    expect(await onEdge(':x > :y', MONEY, values, '0.20')).to.deep.equal(['0.21']);
    expect(await onEdge(':x <= :y', MONEY, values, '0.20')).to.deep.equal(['0.20']);
  });

  it('is one day for dates, and one second for timestamps', async () => {
    const days = ['2024-02-28', '2024-02-29', '2024-03-01'];
    expect(await onEdge(":x < '2024-03-01'", DATE, days)).to.deep.equal(['2024-02-29']);
    expect(await onEdge(':x > :y', DATE, days, '2024-02-28')).to.deep.equal(['2024-02-29']);
    const times = ['00', '00.001', '01', '02'].map((seconds) => `2024-02-29T12:00:${seconds}Z`);
    expect(await onEdge(':x > :y', TIME, times, times[0])).to.deep.equal([times[2]]);
    expect(await onEdge(':x >= :y', TIME, times, times[0])).to.deep.equal([times[0]]);
  });

  describe('with the clock', () => {
    const allDay = [MIDNIGHT, MIDNIGHT + 12n * HOUR, MIDNIGHT + DAY - SECOND];

    it('is a minute or two from the moment', async () => {
      const times = ['now-1h', 'now-90s', 'now-1s', 'now', 'now+30s', 'now+90s', 'now+1h'];
      expect(await onEdge(':x >= CURRENT_TIMESTAMP', TIME, times, null, allDay)).to.deep.equal(['now+90s']);
      expect(await onEdge('CURRENT_TIMESTAMP > :x', TIME, times, null, allDay)).to.deep.equal(['now-90s']);
    });

    it('is exact between dates', async () => {
      const days = ['now-2d', 'now-1d', 'now', 'now+1d'];
      expect(await onEdge(':x < CURRENT_DATE', DATE, days, null, allDay)).to.deep.equal(['now-1d']);
      expect(await onEdge(':x >= CURRENT_DATE', DATE, days, null, allDay)).to.deep.equal(['now']);
    });

    it('is a day or more away between a date and a timestamp', async () => {
      const [days, noon] = [['now', 'now+1d', 'now+2d', 'now+3d'], [MIDNIGHT + 12n * HOUR]];
      expect(await onEdge(':x > CURRENT_TIMESTAMP', DATE, days, null, noon)).to.deep.equal(['now+2d']);
      const times = ['now-13h', 'now-2d', 'now-3d'];
      expect(await onEdge(':x < CURRENT_DATE', TIME, times, null, noon)).to.deep.equal(['now-2d']);
    });
  });

  it('decides an OR by itself', async () => {
    expect(await onEdge(':x >= 5 OR :y = 7', INT, integers, 7)).to.deep.equal([]);
    expect(await onEdge(':x >= 5 OR :y = 7', INT, integers, null)).to.deep.equal([5]);
  });
});

describe('the edge of a count', () => {
  const pinOf = async (count: string) =>
    (await read({ search: 'SELECT * FROM book', count })).targets.map(({ steps, hopeless }) => {
      const { op, value } = (steps[0] as Search).count;
      return hopeless ? 'hopeless' : `${op} ${sqlOf(value)}`;
    });

  it('follows the published table', async () => {
    const counts = ['>= 4', '> 4', '<= 4', '< 4', '!= 0', '!= 4', '!= 1'];
    const pins = (await Promise.all(counts.map(pinOf))).flat();
    expect(pins).to.deep.equal(['= 4', '= 5', '= 4', '= 3', '= 1', '= 3', '= 0']);
  });

  it('is not wished for where only one number will do', async () => {
    expect([await pinOf('= 4'), await pinOf('< 1')]).to.deep.equal([[], []]);
  });

  it('is given up where it would take too many more rows', async () => {
    expect([await pinOf('<= 1001'), await pinOf('>= 5000')]).to.deep.equal([['hopeless'], ['= 5000']]);
  });
});

describe('the near misses of a search', () => {
  it('each fail one condition, by the least amount', async () => {
    expect(await nearMisses('SELECT * FROM book b WHERE pages > 500 AND lost IS NULL')).to.deep.equal([
      ['b.pages > 500', 'b.pages = 500, b.lost IS NULL'],
      ['b.lost IS NULL', 'b.pages > 500, b.lost IS NOT NULL'],
    ]);
  });

  it('take a list as one condition', async () => {
    const misses = await nearMisses('SELECT * FROM book b WHERE pages IN (1, 2) AND id NOT IN (3, 4)');
    expect(misses.map(([subject]) => subject)).to.have.length(2);
    expect(misses[0]?.[1]).to.equal('b.pages != 1, b.pages != 2, b.id != 3, b.id != 4');
  });

  it('include the conditions of a join', async () => {
    expect(
      await nearMisses('SELECT * FROM book b JOIN shelf s ON s.id = b.shelf WHERE floor = 2'),
    ).to.deep.equal([
      ['s.floor = 2', 's.id = b.shelf, s.floor != 2'],
      ['s.id = b.shelf', 's.id != b.shelf, s.floor = 2'],
    ]);
  });

  it('include rows that a left join only just leaves out', async () => {
    const search =
      'SELECT * FROM shelf s LEFT JOIN book b ON b.shelf = s.id AND pages < 9 WHERE b.id IS NULL';
    expect(await nearMisses(search)).to.deep.include(['b.pages < 9', 'b.shelf = s.id, b.pages = 9']);
  });

  it('leave out a row that must be a hit by its key', async () => {
    const search = 'SELECT * FROM book b WHERE id = :n AND pages > 500';
    expect((await nearMisses(search, '= 1')).map(([subject]) => subject)).to.deep.equal(['b.id = :n']);
    expect(await nearMisses(search, '= 0')).to.have.length(2);
  });
});
