import { expect } from 'chai';
import type { Plan } from '../../src/model/plan';
import { BOOK_TABLES, bookModel, books } from '../support/book-model';
import { modelFile, reasonsOf, searching, solveAndListModels, solveAndProve, solveJson } from './support';

const placesOf = ({ groups }: Plan) =>
  Object.fromEntries(
    groups.flatMap(({ id, cases }) => cases.map(({ name, inputs }) => [name, { id, inputs }])),
  );

const rowsOf = ({ groups }: Plan) =>
  groups.flatMap(({ id, rows }) =>
    Object.entries(rows).flatMap(([table, own]) => own.map((row) => JSON.stringify([id, table, row]))),
  );

describe('solving with a previous plan', () => {
  const { tables, cases } = modelFile('app-0100');
  const stranger = searching('stranger', "SELECT * FROM account WHERE code = 'stranger'", '= 1');
  let previous: Plan;
  before(async () => (previous = await solveJson({ tables, cases })));

  it('changes nothing, and runs no model, for the same cases', async () => {
    const { plan, models } = await solveAndListModels({ tables, cases }, { previous });
    expect({ plan, models }).to.deep.equal({ plan: previous, models: [] });
  });

  it('keeps every group, input and row when a new case needs a row of its own', async () => {
    const plan = await solveAndProve({ tables, cases: [...cases, stranger] }, { previous });
    expect(placesOf(plan)).to.deep.include(placesOf(previous)).and.have.property('stranger');
    expect(rowsOf(plan))
      .to.include.members(rowsOf(previous))
      .and.have.lengthOf(rowsOf(previous).length + 1);
  });

  it('adds a state for a case that conflicts with all of them, and keeps the others', async () => {
    const many = searching('many', 'SELECT * FROM account WHERE tier = 3', '= 9');
    const plan = await solveAndProve({ tables, cases: [many, ...cases] }, { previous });
    expect(placesOf(plan)).to.deep.equal({ ...placesOf(previous), many: { id: 5, inputs: {} } });
    expect(plan.lowerBound).to.equal(5);
  });

  it('drops the rows of a case that is gone', async () => {
    const grown = await solveJson({ tables, cases: [...cases, stranger] }, { previous });
    expect(await solveJson({ tables, cases }, { previous: grown })).to.deep.equal(previous);
  });

  it('replaces rows that a changed column no longer allows', async () => {
    const long = [books('long', 'pages > 500', '= 2')];
    const old = await solveJson(bookModel(long));
    const columns = { ...BOOK_TABLES.book.columns, pages: { type: 'int', min: 5000, max: 6000 } };
    const plan = await solveAndProve(bookModel(long, { book: { columns } }), { previous: old });
    expect(plan.groups[0]?.rows.book?.map(({ pages }) => Number(pages) >= 5000)).to.deep.equal([true, true]);
  });

  describe('and the names of the edited cases', () => {
    const solveEdited = (changed: { name: string }, old = previous) =>
      solveAndProve(
        { tables, cases: [...cases.filter(({ name }) => name !== changed.name), changed] },
        { previous: old, edited: new Set([changed.name]) },
      );
    const child = Object.keys(tables).at(-1);

    for (const changed of [
      stranger,
      searching('child', `SELECT * FROM ${child} WHERE code = 'stranger'`, '= 1'),
      searching('many', 'SELECT * FROM account WHERE tier = 3', '= 9'),
    ]) {
      it(`keeps the others' places and rows beside "${changed.name}", and has a whole solve's figures`, async () => {
        const plan = await solveEdited(changed);
        const whole = await solveJson({ tables, cases: [...cases, changed] }, { previous });
        expect(placesOf(plan)).to.deep.include(placesOf(previous)).and.have.property(changed.name);
        expect(rowsOf(plan)).to.include.members(rowsOf(previous));
        const figures = (each: Plan) => [each.groups.length, each.lowerBound, each.perCaseRows, each.basis];
        expect(figures(plan)).to.deep.equal(figures(whole));
      });
    }

    it('lowers the bound when a case that proved it is edited', async () => {
      const name = previous.basis?.conflictClique[0] ?? '';
      expect((await solveEdited(searching(name, 'SELECT * FROM account', '>= 0'))).lowerBound).to.equal(3);
    });

    it('reports a case that is edited into a contradiction, and takes it back once mended', async () => {
      const broken = await solveEdited(searching('stranger', 'SELECT * FROM account WHERE tier = 7', '= 1'));
      expect(reasonsOf(broken)).to.deep.equal({ stranger: 'infeasible' });
      expect((await solveEdited(stranger, broken)).unsolved).to.deep.equal([]);
    });

    it('mends an unnamed case that no longer holds', async () => {
      const emptied = {
        ...previous,
        groups: previous.groups.map((group) => ({ ...group, rows: { ...group.rows, [child ?? '']: [] } })),
      };
      expect(placesOf(await solveEdited(stranger, emptied))).to.have.all.keys(
        [...cases, stranger].map(({ name }) => name),
      );
    });
  });
});
