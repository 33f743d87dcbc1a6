import { expect } from 'chai';
import { solve } from '../../src/solve/solve';
import { modelOf } from '../read/model-file/support';
import { SHELVES } from './support';

async function boundaryRows(step: object) {
  const model = await modelOf({ tables: SHELVES, cases: [{ name: 'c', steps: [step] }] });
  const { book = [], shelf = [] } = (await solve(model, { boundary: true })).groups[0]!.rows;
  return { book, shelf };
}

describe('boundary states for whole queries', () => {
  it('tell one aggregate from another', async () => {
    const { book } = await boundaryRows({ guard: '(SELECT SUM(pages) FROM book) = 100' });
    expect(new Set(book.map(({ pages }) => pages)).size).to.be.above(1);
  });

  it('have two rows that DISTINCT counts as one', async () => {
    const { book } = await boundaryRows({ search: 'SELECT DISTINCT pages FROM book', count: '= 1' });
    expect(book.length).to.be.above(1);
  });

  it('have a row that only a left join would keep', async () => {
    const search = 'SELECT * FROM shelf JOIN book ON book.shelf = shelf.id WHERE shelf.floor = 2';
    const { book, shelf } = await boundaryRows({ search, count: '= 1' });
    const empty = shelf.filter(({ id, floor }) => floor === 2 && !book.some((each) => each.shelf === id));
    expect(empty.length).to.be.above(0);
  });
});
