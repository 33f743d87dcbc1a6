import { expect } from 'chai';
import { bookModel, books } from '../support/book-model';
import {
  modelFile,
  reasonsOf,
  searching,
  sizeOf,
  solveAndListModels,
  solveAndProve,
  solveJson,
} from './support';

const ID = { type: 'int', min: 1, max: 9999, primary: true };

describe('the shared strategy', () => {
  const FEWEST = [
    ['paper-employees', 1, 6, []],
    ['paper-overlap', 1, 2, []],
    ['paper-disjoint', 1, 3, []],
    ['paper-nested', 1, 3, []],
    ['paper-split', 2, 1, []],
    ['edge-numbers', 1, 1, ['between two steps', 'circular order', 'more rows than keys', 'out of range']],
    ['edge-text', 1, 2, ['null compared', 'too long', 'unique twice']],
    ['edge-keys', 1, 9, ['breaks the check', 'orphan']],
    ['core-0015', 2, 3, []],
    ['bulk-20000', 1, 20_002, []],
  ] as const;
  const BOTH_WAYS = FEWEST.flatMap((each) => [true, false].map((construct) => [...each, construct] as const));
  for (const [name, states, rows, infeasible, construct] of BOTH_WAYS) {
    const way = construct ? '' : ', by the solver alone';
    it(`finds the fewest states and rows of ${name}, and proves what has none${way}`, async () => {
      const plan = await solveAndProve(modelFile(name), { construct });
      expect({ ...sizeOf(plan), bound: plan.lowerBound }).to.deep.equal({ states, rows, bound: states });
      expect(reasonsOf(plan)).to.deep.equal(
        Object.fromEntries(infeasible.map((each) => [each, 'infeasible'])),
      );
    });
  }

  for (const [name, states, mostRows] of [
    ['core-0100', 4, 32],
    ['app-0100', 4, 38],
    ['core-1000', 6, 400],
    ['core-dense', 5, 52],
    ['hard-tangled', 4, 50],
  ] as const) {
    it(`puts ${name} on its minimum of ${states} states, without the solver`, async () => {
      const { plan, models } = await solveAndListModels(modelFile(name));
      expect(models).to.deep.equal([]);
      expect([plan.groups.length, plan.lowerBound, plan.unsolved.length]).to.deep.equal([states, states, 0]);
      expect(sizeOf(plan).rows).to.be.at.most(mostRows);
    });
  }

  it("proves a flow's dead path, and shares one row among the others", async () => {
    const plan = await solveJson(modelFile('paper-flow'));
    expect(sizeOf(plan)).to.deep.equal({ states: 1, rows: 1 });
    expect(reasonsOf(plan)).to.deep.equal({ 'withdraw/positive/known/covered/huge': 'infeasible' });
  });

  it('gives the same plan for any order of cases and tables, on any number of cores', async () => {
    const { tables, cases } = modelFile('app-0100');
    const reversed = {
      tables: Object.fromEntries(Object.entries(tables).toReversed()),
      cases: cases.toReversed(),
    };
    expect(await solveJson(reversed, { jobs: 1 })).to.deep.equal(
      await solveJson({ tables, cases }, { jobs: 3 }),
    );
  });

  it('gives the same plan on any number of cores when the solver has to share states', async () => {
    const model = bookModel([
      ...[300, 400, 500].map((count) => books(`${count} long`, `pages > ${count}`, `>= ${count}`)),
      books('even', 'pages % 4 = 0', '>= 1'),
      books('all odd', 'pages % 2 = 0', '= 0'),
    ]);
    expect(await solveJson(model, { jobs: 1 })).to.deep.equal(await solveJson(model, { jobs: 3 }));
  });

  it('keeps a time input a day away from the rows that it divides', async () => {
    const search = searching('', 'SELECT * FROM book WHERE due >= :since', '= 1');
    const steps = [...books('', 'due > CURRENT_TIMESTAMP', '= 2').steps, ...search.steps];
    const inputs = { since: { type: 'timestamp' } };
    const [group] = (await solveJson(bookModel([{ name: 'since', inputs, steps }]))).groups;
    const times = [group?.cases[0]?.inputs.since, ...group!.rows.book!.map(({ due }) => due)];
    const [since = 0, ...due] = times.map((time) => Number(/^now\+(\d+)h$/.exec(time as string)?.[1]));
    expect(due.map((hours) => Math.abs(hours - since) >= 24)).to.deep.equal([true, true]);
  });

  it('gives the same plan on any day', async () => {
    const model = bookModel([
      books('overdue', 'due < CURRENT_TIMESTAMP AND pages = 1', '= 1'),
      books('lent', 'due IS NOT NULL AND pages = 2', '= 2'),
    ]);
    const on = (day: string) => solveJson(model, { now: BigInt(Date.parse(day)) });
    expect(await on('2031-07-09')).to.deep.equal(await on('2026-01-01'));
  });

  it('stops trying to save states once that costs as much as the cases did', async () => {
    // Any two of them can share a state, and no three can, so neither a proof nor a smaller plan is to be had.
    const cases = Array.from({ length: 12 }, (_, at) => ({
      name: `kind ${at}`,
      steps: [...books('', `pages % 13 = ${at}`, '>= 1').steps, ...books('', 'pages > 0', '<= 2').steps],
    }));
    const { plan, models } = await solveAndListModels(bookModel(cases));
    expect([plan.groups.length, plan.unsolved, plan.cutShort]).to.deep.equal([6, [], false]);
    expect(models.length).to.be.at.most(3);
  });

  it('places every case where sharing is hard, and still shares the states', async () => {
    const { groups, unsolved } = await solveJson(modelFile('query-tangled'));
    expect(unsolved).to.deep.equal([]);
    expect(groups.length).to.be.at.most(10);
  });

  it('solves an average and a total over a left join alone, with no other rows to build on', async () => {
    const part = { id: ID, owner: { type: 'int', references: 'owner.id' }, size: { type: 'int' } };
    const tables = { owner: { columns: { id: ID } }, part: { columns: part } };
    const flags = 'SUM(CASE WHEN p.size % 2 = 0 THEN 1 ELSE 0 END)';
    const cases = [
      searching('average', 'SELECT id FROM part WHERE size <= (SELECT AVG(o.size) FROM part o)', '= 2'),
      searching(
        'total',
        `SELECT o.id FROM owner o LEFT JOIN part p ON p.owner = o.id AND p.size > 900 GROUP BY o.id HAVING ${flags} > 1`,
        '= 1',
      ),
    ];
    expect(reasonsOf(await solveAndProve({ tables, cases }, { strategy: 'per-case' }))).to.deep.equal({});
  });

  it('finds a text below a bound that is longer than its column, and one that UPPER leaves above a bound', async () => {
    const tables = { tag: { columns: { id: ID, code: { type: 'string', minLength: 1, maxLength: 2 } } } };
    const cases = ["code <= '0000-00-00'", "UPPER(code) > 'b'"].map((where) =>
      searching(where, `SELECT * FROM tag WHERE ${where}`, '= 1'),
    );
    expect(reasonsOf(await solveAndProve({ tables, cases }))).to.deep.equal({});
  });

  it('sees without the solver whether two bounds leave a computed number any room', async () => {
    const bounded = (name: string, first: string, second: string) =>
      books(name, `${first} AND ${second}`.replaceAll('#', '(pages * id)'), '>= 1');
    const { plan, models } = await solveAndListModels(
      bookModel([
        bounded('apart', '# > 50', '# < 30'),
        bounded('touching', '50 < #', 'NOT (# > 50.0)'),
        bounded('two values', '# = 50', '# = 51'),
        bounded('one value', '50 <= #', 'NOT (# > 50)'),
        bounded('both below', '50 > #', '# < 30'),
      ]),
    );
    expect(Object.keys(reasonsOf(plan))).to.deep.equal(['apart', 'touching', 'two values']);
    expect([new Set(Object.values(reasonsOf(plan))), models]).to.deep.equal([new Set(['infeasible']), []]);
  });

  it('proves a conflict that only the solver can see', async () => {
    const plan = await solveAndProve(
      bookModel([books('even', 'pages % 4 = 0', '>= 1'), books('all odd', 'pages % 2 = 0', '= 0')]),
    );
    expect([plan.groups.length, plan.lowerBound]).to.deep.equal([2, 2]);
  });

  it('does not call a plan minimal when cases conflict only three at a time', async () => {
    const plan = await solveAndProve(
      bookModel([
        books('one short', 'pages < 100', '>= 1'),
        books('one long', 'pages > 900', '>= 1'),
        books('one book', 'pages > 0', '= 1'),
      ]),
    );
    expect([plan.groups.length, plan.lowerBound]).to.deep.equal([2, 1]);
  });

  it('serves many lookups through a link table with a composite unique', async () => {
    const owner = { id: ID, kind: { type: 'int' } };
    const link = { id: ID, owner: { type: 'int' }, tag: { type: 'int' }, role: { type: 'int' } };
    const tables = {
      owner: { columns: owner },
      tag: { columns: owner },
      link: { columns: link, unique: [['owner', 'tag', 'role']] },
    };
    const from = 'SELECT * FROM owner o JOIN link l ON l.owner = o.id JOIN tag t ON t.id = l.tag';
    const cases = Array.from({ length: 160 }, (_, at) =>
      searching(
        `lookup ${at}`,
        `${from} WHERE o.kind = ${at % 20} AND l.role = ${Math.floor(at / 20)}`,
        '>= 1',
      ),
    );
    expect(sizeOf(await solveAndProve({ tables, cases }))).to.deep.equal({ states: 1, rows: 20 + 160 + 1 });
  });

  it('meets decimal bounds in arithmetic, wide ones and those a cent apart', async () => {
    const money = { type: 'decimal', scale: 2, min: 0, max: 99999 };
    const tables = { stay: { columns: { id: ID, rate: money, total: money } } };
    const totalFor = async (rates: string) => {
      const search = `SELECT * FROM stay WHERE rate BETWEEN ${rates} AND total > rate * 2.5`;
      const { groups } = await solveAndProve({ tables, cases: [searching('priced', search, '= 1')] });
      return Number(groups[0]?.rows.stay?.[0]?.total);
    };
    expect(await totalFor('80.5 AND 120.5')).to.be.above(201);
    expect(await totalFor('120.21 AND 120.22')).to.be.above(300.5);
  });

  it('refuses a case whose counts add up to more than a state may hold', async () => {
    const steps = ['pages = 1', 'pages = 2'].flatMap((where) => books('', where, '= 1500000').steps);
    const refusal = await solveJson(bookModel([{ name: 'library', steps }])).catch(String);
    expect(refusal).to.include('library needs 3,000,000 rows, and the limit for a state is 2,000,000');
  });

  it('spells a name in as many letter cases as a unique column needs', async () => {
    const tables = { tag: { columns: { id: ID, name: { type: 'string', unique: true } } } };
    const cases = [searching('four', "SELECT * FROM tag WHERE LOWER(name) = 'eve'", '= 4')];
    expect(sizeOf(await solveAndProve({ tables, cases }))).to.deep.equal({ states: 1, rows: 4 });
  });
});
