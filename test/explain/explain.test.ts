import { expect } from 'chai';
import type { Model } from '../../src/model/case';
import type { Group, PlainRows } from '../../src/model/plan';
import { modelOf } from '../read/model-file/support';
import { explained, search } from './support';

const STEPS = {
  red: [search("ball WHERE colour = 'red'")],
  blue: [search("ball WHERE colour = 'blue'")],
  'only one': [search('ball', '<= 1')],
  'no red': [search("ball WHERE colour = 'red'", '= 0')],
  'first is red': [search("ball WHERE id = 1 AND colour = 'red'")],
  'none above its size': [search('ball WHERE id > size', '= 0')],
  'one far above': [search('ball WHERE id > size + 5')],
  bag: [search('bag')],
  heavy: [{ guard: "(SELECT SUM(size) FROM ball WHERE colour = 'red') = 2" }],
  many: [search('ball WHERE size = 1', '>= 1000')],
  'odd text': [search("ball WHERE colour =\n 'a\u001B[2Jb'")],
  impossible: [search('ball WHERE size > 9')],
  soundex: [search("ball WHERE SOUNDEX(colour) = 'x'")],
};
const ID = { type: 'int', min: 1, max: 9999, primary: true };
const TABLES = {
  ball: { columns: { id: ID, colour: { type: 'string' }, size: { type: 'int', min: 1, max: 9 } } },
  bag: { columns: { id: ID } },
};

function group(id: number, names: string[], colours: string[], more: PlainRows = {}): Group {
  const ball = colours.map((colour, at) => ({ id: at + 1, colour, size: 1 }));
  return { id, rows: { ball, ...more }, cases: names.map((name) => ({ name, inputs: {} })) };
}

describe('explain', () => {
  let model: Model;
  before(async () => {
    model = await modelOf({
      tables: TABLES,
      cases: Object.entries(STEPS).map(([name, steps]) => ({ name, steps })),
    });
  });

  describe('a solved case', () => {
    it('shows the rows behind a total', async () => {
      const text = await explained('heavy', { groups: [group(1, ['heavy'], ['red', 'blue', 'red'])] }, model);
      expect(text)
        .to.match(/\b1 +"?red[^]*\b3 +"?red/)
        .and.not.contain('blue');
    });

    it('abbreviates many hits', async () => {
      const text = await explained(
        'many',
        { groups: [group(1, ['many'], Array<string>(1200).fill('red'))] },
        model,
      );
      expect(text).to.include('must find at least 1000 rows, and finds 1,200');
      expect(text).to.match(/ball: +id +size\n( +\d +1\n){5} +and 1,195 more rows\n/);
    });

    it('shows only the rows that are hit', async () => {
      const text = await explained(
        'red',
        { groups: [group(1, ['red'], ['blue', 'red', 'blue', 'red'])] },
        model,
      );
      expect(text).to.match(/colour\n +2 +"red"\n +4 +"red"\n\n/);
    });

    it("keeps users' text from steering the terminal", async () => {
      const text = await explained('odd text', { groups: [group(1, ['odd text'], ['a\u001B[2Jb'])] }, model);
      expect(text)
        .to.include(String.raw`colour = 'a\x1b[2Jb'`)
        .and.not.include('\u001B');
    });
  });

  describe('a case in a later group', () => {
    const colourful = group(1, ['red', 'blue', 'first is red', 'bag'], ['red', 'blue'], { bag: [{ id: 1 }] });

    it('names each case that it conflicts with, and no other', async () => {
      const text = await explained('no red', { groups: [colourful, group(2, ['no red'], [])] }, model);
      expect(text).to.match(/any of these 2 cases:\n +1\.json:\d+: "red"\n +1\.json:\d+: "first is red"\n\n/);
      expect(text).to.include('Conditions of "no red"').and.include('Conditions of "first is red"');
      expect(text).not.to.match(/"blue"|"bag"|where id = 1/);
    });

    it('finds a conflict that takes the solver to see', async () => {
      const groups = [
        group(1, ['none above its size', 'red'], ['red']),
        group(2, ['one far above'], Array<string>(7).fill('red')),
      ];
      const text = await explained('one far above', { groups }, model);
      expect(text).to.match(/this case:\n +1\.json:\d+: "none above its size"\n/);
      expect(text).to.include('needs at least 1 row where id > size + 5');
    });

    it('finds a set of cases where no single one is the reason', async () => {
      const text = await explained('only one', { groups: [colourful, group(2, ['only one'], [])] }, model);
      expect(text).to.match(/these 2 cases together:\n +1\.json:\d+: "red"\n +1\.json:\d+: "blue"\n\n/);
      expect(text).to.include('must find at most 1 row');
    });

    it('claims no conflict where there is none', async () => {
      const groups = [
        group(1, ['red'], ['red']),
        group(4, ['first is red'], ['red', 'blue']),
        group(2, ['blue'], ['blue']),
      ];
      const text = await explained('blue', { groups }, model);
      expect(text).to.include('group 1\n  Nothing keeps it out: other rows would serve');
      expect(text).to.include('group 4\n  Nothing keeps it out: it also holds on that state');
      expect(text).to.include('solve --fresh');
      const fewest = await explained('blue', { groups, lowerBound: groups.length }, model);
      expect(fewest).to.include('would save no state').and.not.include('solve --fresh');
    });

    it('says that nothing is known when time runs out', async () => {
      const text = await explained('only one', { groups: [colourful, group(2, ['only one'], [])] }, model, {
        timeLimit: 0,
      });
      expect(text).to.include('No conflict was proved').and.include('A longer --time-limit');
      expect(text).not.to.include('cannot share');
    });

    it('puts it down to the per-case strategy', async () => {
      const groups = [group(1, ['red'], ['red']), group(2, ['blue'], ['blue'])];
      expect(await explained('blue', { groups }, model, { strategy: 'per-case' })).to.include(
        'The strategy is per-case',
      );
    });
  });

  describe('a case that timed out', () => {
    const timedOut = (name: string, options = {}) =>
      explained(
        name,
        { unsolved: [{ name, reason: 'timeout', detail: 'the time limit was reached' }] },
        model,
        options,
      );

    it('says that it has a state', async () => {
      expect(await timedOut('red'))
        .to.include('the time limit was reached')
        .and.include('A state for it alone was found');
    });

    it('shows its conflict', async () => {
      expect(await timedOut('impossible'))
        .to.include('has no solution')
        .and.include('ball.size is at most 9');
    });

    it('says what to do if it is still undecided', async () => {
      expect(await timedOut('red', { timeLimit: 0 }))
        .to.include('neither a state nor a conflict')
        .and.include('Make it easier');
    });
  });

  it('gives the cause and the place of an unsupported case', async () => {
    const text = await explained(
      'soundex',
      { unsolved: [{ name: 'soundex', reason: 'unsupported', detail: '' }] },
      model,
    );
    expect(text).to.match(/is not supported[^]*Cause\n +1\.json:\d+: .*SOUNDEX[^]*What to do\n +\w/i);
  });
});
