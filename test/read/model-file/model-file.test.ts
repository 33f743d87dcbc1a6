import { expect } from 'chai';
import { DIALECTS } from '../../../src/dialects';
import { LIMITS } from '../../../src/model/limits';
import { columnOf, tableOf } from '../../../src/model/schema';
import { bringsTables, readModelFiles } from '../../../src/read/model-file';
import { show, USER } from '../sql/support';
import { mistakesIn, modelOf, withFiles } from './support';

const id = { type: 'int', primary: true };
const tables = { t: { columns: { id } } };
const some = (table: string) => ({
  name: table,
  steps: [{ search: `SELECT * FROM ${table}`, count: '>= 1' }],
});

async function domainOf(field: string) {
  const { schema } = await modelOf(`{"tables": {"t": {"columns": {"c": ${field}}}}}`);
  return columnOf(tableOf(schema, 't'), 'c').domain;
}

describe('model files', () => {
  describe('columns', () => {
    it('have wide ranges by default', async () => {
      expect(await domainOf('{"type": "int"}')).to.include({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
      expect(await domainOf('{"type": "decimal", "scale": 2}')).to.include({ max: 10n ** 15n - 1n });
      expect(await domainOf('{"type": "string"}')).to.include({ minLength: 0, maxLength: 255 });
      expect(await domainOf('{"type": "timestamp"}')).to.include({
        min: BigInt(Date.UTC(1000, 0)),
        step: 1n,
      });
    });

    it('keep numbers that a double would round', async () => {
      expect(await domainOf('{"type": "int", "min": 9007199254740993, "max": 1e18}')).to.include({
        min: 9007199254740993n,
        max: 10n ** 18n,
      });
      expect(await domainOf('{"type": "decimal", "scale": 4, "max": 1234567890123456.7891}')).to.include({
        max: 12345678901234567891n,
      });
    });

    it('may have their type in any letter case, and their sizes in quotes', async () => {
      expect(await domainOf('{"type": " Decimal ", "scale": "2"}')).to.include({ scale: 2, decimal: true });
      expect(await domainOf('{"type": "STRING", "maxLength": " 8"}')).to.include({ maxLength: 8 });
    });

    it('may have a date in any spelling that has one meaning', async () => {
      const spellings = '2024/03/15|2024-3-15|15.03.2024|15/3/2024|3/15/2024|15 Mar 2024|MARCH 15, 2024';
      for (const min of spellings.split('|')) {
        expect(await domainOf(JSON.stringify({ type: 'date', min })), min).to.include({
          min: BigInt(Date.UTC(2024, 2, 15)),
        });
      }
      expect(await domainOf('{"type": "timestamp", "min": "03/03/2024 10:30+02:00"}')).to.include({
        min: BigInt(Date.UTC(2024, 2, 3, 8, 30)),
      });
      for (const min of ['31/02/2024', '15 Mars 2024', '15/03/24', 'May June 2024', '']) {
        const [problem] = await mistakesIn([{ tables: { t: { columns: { c: { type: 'date', min } } } } }]);
        expect(problem?.cause).to.equal(`"${min}" is not a date`);
      }
    });

    it('move a bound between two steps inward', async () => {
      expect(await domainOf('{"type": "decimal", "scale": 1, "min": -0.25, "max": "0.25"}')).to.include({
        min: -2n,
        max: 2n,
      });
      expect(await domainOf('{"type": "date", "min": "1969-12-31T01:00"}')).to.include({ min: 0n });
    });
  });

  it('reads every spelling of a count', async () => {
    const steps = ['== 1', ' <>2 ', '>=3', '4', 5].map((count) => ({ search: 'SELECT * FROM t', count }));
    const { cases } = await modelOf({ tables, cases: [{ name: 'a', steps }] });
    const counts = cases[0]?.steps.map(
      (step) => step.kind === 'search' && `${step.count.op} ${show(step.count.value)}`,
    );
    expect(counts).to.deep.equal(['= 1', '!= 2', '>= 3', '= 4', '= 5']);
  });

  it('reads a file with a byte order mark and CRLF', async () => {
    const text = JSON.stringify({ tables, cases: [some('t')] }, null, 2);
    const [plain, saved] = [await modelOf(text), await modelOf(`\uFEFF${text.replaceAll('\n', '\r\n')}`)];
    expect(saved.cases[0]?.place).to.include({ line: plain.cases[0]?.place?.line, path: 'cases[0]' });
  });

  it('takes __proto__ and constructor as names like any other', async () => {
    const { schema, cases } = await modelOf(`{
      "tables": {"__proto__": {"columns": {"__proto__": {"type": "int"}, "constructor": {"type": "int"}}}},
      "cases": [{"name": "__proto__", "inputs": {"__proto__": {"type": "int"}},
                 "steps": [{"search": "SELECT * FROM __proto__ WHERE __proto__ = :__proto__", "count": "= 1"}]}]}`);
    expect([...tableOf(schema, '__proto__').columns.keys()]).to.deep.equal(['__proto__', 'constructor']);
    expect(cases[0]?.inputs[0]?.name).to.equal('__proto__');
  });

  it('reads several files as one model', async () => {
    const child = { columns: { id, t_id: { type: 'int', references: 't.id' } } };
    const files = [
      { cases: [some('child')] },
      { tables: { ...tables, child } },
      { tables, cases: [some('t')] },
    ];
    const { schema, cases } = await withFiles(files, readModelFiles);
    expect(cases.map(({ name }) => name)).to.deep.equal(['child', 't']);
    expect(tableOf(schema, 'child').foreignKeys[0]).to.deep.include({
      columns: ['t_id'],
      table: 't',
      references: ['id'],
    });
    expect(await withFiles(files, bringsTables)).to.equal(true);
    expect(await withFiles(files.slice(0, 1), bringsTables)).to.equal(false);
  });

  it('marks only the cases that need something unsupported', async () => {
    const { cases } = await modelOf({
      tables: {
        ...tables,
        odd: { columns: { id }, checks: ['id & 1 = 1'] },
        child: { columns: { odd_id: { type: 'int', references: 'odd.id' } } },
      },
      cases: [some('t'), some('t NATURAL JOIN odd'), some('child')],
    });
    expect(cases.map(({ unsupported }) => [unsupported?.cause, unsupported?.place?.path])).to.deep.equal([
      [undefined, undefined],
      ['NATURAL JOIN is not supported', 'cases[1].steps[0].search'],
      ["BITAND in a table's rule is not supported, in a check of odd", 'tables.odd.checks[0]'],
    ]);
  });

  describe('with a data source', () => {
    const given = { schema: new Map([['user', USER]]), dialect: DIALECTS.mysql } as const;

    it('reads SQL against its tables, in its dialect', async () => {
      const model = await modelOf({ cases: [some('user WHERE a || b')] }, given);
      expect(model).to.deep.include(given);
      expect(model.cases[0]?.steps[0]).to.have.nested.property('query.where.kind', 'or');
    });

    it('narrows its tables by the declared ones', async () => {
      const user = { columns: { id, a: { type: 'int', min: -5, max: 5, unique: true } }, checks: ['a < b'] };
      const table = tableOf((await modelOf({ tables: { user } }, given)).schema, 'user');
      expect(columnOf(table, 'a')).to.nested.include({ nullable: false, 'domain.min': 0n, 'domain.max': 5n });
      expect(table.uniques.map(({ columns }) => columns)).to.deep.equal([['a']]);
      expect(table.checks.map(({ condition }) => show(condition))).to.deep.equal(['(a < b)']);
    });

    it('refuses declared tables that it contradicts', async () => {
      const user = { columns: { name: id, nicks: { type: 'string' } } };
      expect(
        (await mistakesIn([{ tables: { ...tables, user } }], given)).map(({ cause }) => cause),
      ).to.deep.equal([
        'The data source has no table "t"',
        'In the data source this column is a string',
        'The data source has no column "nicks" in user',
      ]);
    });
  });

  describe('flows', () => {
    const flowOf = (edges: string[]) => ({
      tables,
      flows: [
        {
          name: 'f',
          start: 's',
          edges: edges.map((edge) => edge.split(' ')).map(([id, from, to]) => ({ id, from, to })),
        },
      ],
    });

    it('walk each edge at most once, and only to a node with no way out', async () => {
      const { cases } = await modelOf(flowOf(['in s a', 'again a a', 'back a s', 'out a end', 'skip s end']));
      expect(cases.map(({ name }) => name)).to.deep.equal([
        'f/in/again/back/skip',
        'f/in/again/out',
        'f/in/back/skip',
        'f/in/out',
        'f/skip',
      ]);
      expect(cases[4]?.path).to.deep.equal({ flow: 'f', branches: ['skip'] });
    });

    it('may be long', async () => {
      const edges = Array.from({ length: 20_000 }, (_, at) => `e ${at || 's'} ${at + 1}`);
      expect((await modelOf(flowOf(edges))).cases[0]?.path?.branches).to.have.length(20_000);
    });

    it('are refused past the limit on paths, also when no walk ever ends', async () => {
      const forks = Array.from({ length: 120 }, (_, at) => `e${at} ${at >> 1 || 's'} ${(at >> 1) + 1}`);
      const loops = Array.from({ length: 30 }, (_, at) => `e${at} s s`);
      for (const edges of [forks, loops]) {
        const [problem] = await mistakesIn([flowOf(edges)]);
        expect(problem?.cause).to.contain(`the limit is ${LIMITS.flowPaths.toLocaleString('en')}`);
      }
    });

    it('are refused when they would give no case', async () => {
      expect((await mistakesIn([flowOf(['a x y'])]))[0]?.cause).to.equal('There is no node "s"');
      expect((await mistakesIn([flowOf(['a s s'])]))[0]?.cause).to.equal('No walk through the flow ends');
    });
  });
});
