import { expect } from 'chai';
import { bookModel, books, BOOK_CASES, IMPOSSIBLE } from '../support/book-model';
import {
  modelFile,
  reasonsOf,
  searching,
  sizeOf,
  solveAndListModels,
  solveAndProve,
  solveJson,
} from './support';

describe('the halving strategy', () => {
  const OUTCOMES = [
    ['paper-employees', ['ideal'], 1, 6],
    ['paper-overlap', ['ideal'], 1, 2],
    ['paper-nested', ['ideal'], 1, 3],
    ['paper-disjoint', ['ideal', 'compromise'], 1, 3],
    ['paper-split', ['ideal', 'compromise', 'ideal', 'ideal'], 2, 1],
  ] as const;
  for (const [name, arrangements, states, rows] of OUTCOMES) {
    it(`tries ${arrangements.join(', ')} on ${name}`, async () => {
      const { plan, models } = await solveAndListModels(modelFile(name), { strategy: 'halving' });
      const tried = models.map((file) => /-(\w+)\.mzn$/.exec(file)?.[1]);
      expect({ tried, ...sizeOf(plan) }).to.deep.equal({ tried: arrangements, states, rows });
    });
  }

  it('does not call a case infeasible that only its arrangements fail on', async () => {
    const steps = [books('', 'pages > 500', '>= 1'), books('', 'pages > 900', '>= 2')].flatMap(
      (each) => each.steps,
    );
    const plan = await solveJson(bookModel([{ name: 'nested', steps }, IMPOSSIBLE]), { strategy: 'halving' });
    expect(reasonsOf(plan)).to.deep.equal({ nested: 'unsupported', negative: 'infeasible' });
  });

  it('names what the published method does not cover', async () => {
    const pair = searching('pair', 'SELECT * FROM book a JOIN book b ON a.pages < b.pages', '>= 1');
    const { unsolved } = await solveJson(bookModel([pair]), { strategy: 'halving' });
    expect(unsolved).to.deep.equal([
      { name: 'pair', reason: 'unsupported', detail: 'the published method does not cover joins' },
    ]);
  });
});

describe('the per-case strategy', () => {
  it('gives each case a state of its own with the fewest rows', async () => {
    const plan = await solveAndProve(bookModel([...BOOK_CASES, IMPOSSIBLE]), { strategy: 'per-case' });
    const sizes = plan.groups.map(({ cases, rows }) => [
      cases.map(({ name }) => name).join(),
      rows.book?.length ?? 0,
    ]);
    expect(Object.fromEntries(sizes)).to.deep.equal({ known: 1, long: 2, noneLong: 0 });
    expect(reasonsOf(plan)).to.deep.equal({ negative: 'infeasible' });
  });
});
