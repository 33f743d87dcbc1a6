import { join } from 'node:path';
import { expect } from 'chai';
import { DIALECTS } from '../../src/dialects';
import type { Model } from '../../src/model/case';
import { fingerprintOf } from '../../src/project/fingerprint';
import { readPlanFile, type StoredPlan } from '../../src/project/plan-file';
import { DEFAULT_SETTINGS as settings } from '../../src/project/settings';
import { planFor, staleReasons, startingPoint } from '../../src/project/up-to-date';
import { readModelFiles } from '../../src/read/model-file';
import { BOOK_CASES, BOOK_TABLES, bookModel, books, IMPOSSIBLE } from '../support/book-model';
import { useProjects } from '../support/project';

const CASES = [...BOOK_CASES, IMPOSSIBLE];

const withColumns = (columns: object) =>
  bookModel(CASES, { book: { columns: { ...BOOK_TABLES.book.columns, ...columns } } });

function withGenerator(model: Model, generatorSource: string): Model {
  const tables = [...model.schema.values()].map((table) => {
    const columns = [...table.columns].map(
      ([name, column]) =>
        [name, name === 'pages' ? { ...column, generate: () => 1, generatorSource } : column] as const,
    );
    return [table.name, { ...table, columns: new Map(columns) }] as const;
  });
  return { ...model, schema: new Map(tables) };
}

const isReusable = (...given: Parameters<typeof startingPoint>) => 'previous' in startingPoint(...given);

describe('whether a plan is up to date', () => {
  const create = useProjects();
  const read = (model: object | string) =>
    readModelFiles([create({ 'model.json': model }).path('model.json')]);
  const frozen = readPlanFile(join(__dirname, 'plans/version-1.json')) as StoredPlan;
  let current: StoredPlan;
  const solvedFor = (model: Model) => ({ ...frozen, fingerprint: fingerprintOf(model, frozen.plan) });
  const reasons = async (model: object | string) => staleReasons(current, await read(model), { settings });

  before(async () => {
    current = solvedFor(await read(bookModel(CASES)));
  });

  it('is so for the same model, whose cases have the digests of the first release', async () => {
    expect(current.fingerprint.cases).to.deep.equal(frozen.fingerprint.cases);
    expect(await reasons(bookModel(CASES))).to.deep.equal([]);
  });

  it("gives the first release's digests to the schema and to an infeasible case", () => {
    const { schema, unsolved } = frozen.fingerprint;
    expect(current.fingerprint).to.deep.include({ schema, unsolved });
  });

  it('ignores the order of cases and columns, and where they are written', async () => {
    const columns = Object.fromEntries(Object.entries(BOOK_TABLES.book.columns).reverse());
    expect(await reasons(JSON.stringify(bookModel(CASES.toReversed(), { book: { columns } })))).to.deep.equal(
      [],
    );
  });

  it('names the cases that are new, changed or gone', async () => {
    const cases = [
      books('long', 'pages > 500', '= 3'),
      books('short', 'pages < 9', '= 1'),
      ...CASES.slice(2),
    ];
    expect(await reasons(bookModel(cases))).to.deep.equal([
      '"long" has changed',
      '"short" is new',
      '"noneLong" is gone',
    ]);
  });

  it('notices a changed column, even if the rows still fit', async () => {
    const wider = withColumns({ pages: { type: 'int', min: 1, max: 3000 } });
    expect(await reasons(wider)).to.deep.equal(['the schema has changed']);
  });

  it('notices other settings, and then keeps nothing', async () => {
    const [model, other] = [await read(bookModel(CASES)), { ...settings, seed: 5 }];
    expect(staleReasons(current, model, { settings: other })).to.deep.equal([
      'it was solved with seed 0, not 5',
    ]);
    expect([isReusable(current, model, other), isReusable(current, model, settings)]).to.deep.equal([
      false,
      true,
    ]);
  });

  it('notices a changed generator, but not its line endings', async () => {
    const model = await read(bookModel(CASES));
    const stored = solvedFor(withGenerator(model, '() =>\n  1'));
    const changed = withGenerator(model, '() => 2');
    expect(staleReasons(stored, withGenerator(model, '() =>\r\n  1'), { settings })).to.deep.equal([]);
    expect(staleReasons(stored, changed, { settings })).to.deep.equal([
      'the generator of book.pages has changed',
    ]);
    expect(staleReasons(stored, changed, { settings, foreignCompiler: true })).to.deep.equal([]);
    expect(isReusable(stored, changed, settings)).to.equal(false);
  });

  it('re-checks rows that were edited by hand', async () => {
    const groups = frozen.plan.groups.map((group) => ({ ...group, rows: {} }));
    const edited = { ...current, plan: { ...current.plan, groups } };
    expect(staleReasons(edited, await read(bookModel(CASES)), { settings })[0]).to.contain(
      'group 1 no longer holds',
    );
  });

  it('re-checks on the real clock', async () => {
    const model = await read(bookModel([books('long', 'due > NOW()', '= 1')]));
    const dueAt = (due: string) => {
      const groups = [
        { id: 1, cases: [{ name: 'long', inputs: {} }], rows: { book: [{ id: 1, pages: 1, due }] } },
      ];
      return staleReasons({ ...solvedFor(model), plan: { ...frozen.plan, groups } }, model, { settings });
    };
    expect(dueAt('now+1d')).to.deep.equal([]);
    expect(dueAt('2020-01-01T00:00:00.000Z')).to.have.length(1);
  });

  it('holds on another dialect while the names are the same and the rows fit', async () => {
    const stored = solvedFor({ ...(await read(bookModel(CASES))), dialect: DIALECTS.sqlite });
    const onPostgres = async (columns: object) =>
      staleReasons(
        stored,
        { ...(await read(withColumns(columns))), dialect: DIALECTS.postgres },
        { settings },
      );
    expect(await onPostgres({ pages: { type: 'int', min: 1, max: 900 } })).to.deep.equal([]);
    expect((await onPostgres({ pages: { type: 'int', min: 1, max: 650 } }))[0]).to.contain('no longer holds');
    expect(await onPostgres({ title: { type: 'string', nullable: true } })).to.deep.equal([
      'the schema has changed',
    ]);
  });

  it('can be asked of some of the cases', async () => {
    const model = await read(bookModel([books('noneLong', 'pages > 500', '= 0')]));
    expect(staleReasons(current, model, { settings, someCases: true })).to.deep.equal([]);
    expect(planFor(frozen.plan, model).groups.map(({ id }) => id)).to.deep.equal([2]);
  });
});
