import { expect } from 'chai';
import fc from 'fast-check';
import { EntitySchema } from 'typeorm';
import { loadGroup } from '../../../src/database/load';
import { rolledBack } from '../../../src/database/transaction';
import { InputError } from '../../../src/model/problem';
import { solve } from '../../../src/solve/solve';
import { loadSqlParser, readSelect, Unsupported } from '../../../src/read/sql';
import { counting, suiteOf } from '../../database/support';
import { runs } from '../../property/runs';
import { describeDatabases } from '../../support/databases';
import { dialectNamed } from '../../support/dialects';
import { read, show, tableWith, truthOf, USER } from './support';

const { raw } = String;

const STRINGS = {
  sqlite: [raw`'C:\temp'`, raw`'C:\'`, `'it''s'`, `'a\n😀'`],
  postgres: [
    raw`'C:\temp'`,
    raw`E'a\nb\t\\\'''c'`,
    raw`e'\101\x42\xc3\xa9\u00e9\U0001F600\uD83D\uDE00\q'`,
    `$$a'b\\n -- :c$$`,
    `$x$ $$ $y$ $x$`,
    `$$$$`,
    raw`U&'d\0061t\+01F600'`,
    `u&'d!0061\\' UESCAPE '!'`,
    `N'é'`,
    `'a' -- it's\n 'b'`,
    `E'a'\n'\\tb'`,
    `'a\n''b'`,
    `/* one /* it's */ two */ 'a'`,
  ],
  mysql: [
    raw`'C:\temp'`,
    raw`'a\%\_\q\'\\'`,
    `"it's ""so"""`,
    `N'é'`,
    `_utf8mb4'😀'`,
    `_UTF8MB4 "a"`,
    `'a' "b" /* c */ 'd'`,
    `_utf8mb4'a' 'b'`,
  ],
};

const SHARED = '=,<>,<,>=,+,-,*,%,AND,OR,IS NULL;,IS NOT NULL;,IS TRUE;,IS NOT FALSE;,IN (1);,NOT IN (0);';
const OPERATORS = {
  sqlite: `${SHARED},==,!=,IS,IS NOT,IS DISTINCT FROM,ISNULL;,NOTNULL;,NOT NULL;`,
  postgres: `${SHARED},IS DISTINCT FROM,ISNULL;`,
  mysql: `${SHARED},<=>,&&,||,MOD`,
};
const PREFIXES = { sqlite: ['NOT', '-'], postgres: ['NOT', '-'], mysql: ['NOT', '-', '!'] };

describeDatabases('notation', {}, (database) => {
  const { dialect } = database;
  const ask = async (sql: string) => (await database.dataSource.query(`SELECT ${sql} AS answer`))[0].answer;
  before(loadSqlParser);

  it('gives a string the text that the database gives it', async () => {
    for (const written of STRINGS[dialect])
      expect(read(`name = ${written}`, dialect), written).to.nested.include({
        'right.value': await ask(written),
      });
  });

  it('groups operators as the database does', async () => {
    const values = dialect === 'postgres' ? ['1', '2', 'TRUE', 'FALSE'] : ['0', '1', '2', '3'];
    const value = fc.constantFrom(...values, `'1' LIKE '1'`, `'1' NOT LIKE '1'`);
    const prefix = fc.constantFrom('', '', '', '', ...PREFIXES[dialect]);
    const operator = fc.constantFrom(...OPERATORS[dialect].split(','), 'BETWEEN 1 AND', 'NOT BETWEEN 0 AND');
    // A semicolon marks an operator that takes no right operand.
    const link = fc.tuple(operator, prefix, value).map((words) => words.join(' ').replace(/;.*/, ''));
    const chain = fc.tuple(prefix, value, fc.array(link, { minLength: 2, maxLength: 3 }));
    let compared = 0;
    for (const words of fc.sample(chain, runs(600))) {
      const sql = words.flat().join(' ');
      const answer = await ask(`(${sql}) IS TRUE`).catch(() => undefined);
      if (answer === undefined) continue;
      try {
        expect(truthOf(sql, dialect) === true, sql).to.equal(Number(answer) === 1);
        compared++;
      } catch (error) {
        if (!(error instanceof Unsupported))
          throw Object.assign(error as Error, { message: `${sql}: ${String(error)}` });
      }
    }
    expect(compared).to.be.above(30);
  });
});

describe('notation', () => {
  before(loadSqlParser);

  it("follows SQLite's precedence, with or without a data source", () => {
    for (const dialect of ['sqlite', undefined] as const) {
      const same = (sql: string, bracketed: string) =>
        expect(read(sql, dialect), sql).to.deep.equal(read(bracketed, dialect));
      same('a IS b = 0', '(a IS b) = 0');
      same('a = b < 2', 'a = (b < 2)');
      same('a = b IN (1)', '(a = b) IN (1)');
      same('a IS NULL < b', 'a IS (NULL < b)');
      same('CASE WHEN a IS b = 0 THEN 1 END = 1 = b', '(CASE WHEN (a IS b) = 0 THEN 1 END = 1) = b');
    }
  });

  it('reads a name with Unicode escapes', () => {
    expect(show(read(raw`U&"n\0061me" = 'x'`, 'postgres'))).to.equal("(name = 'x')");
  });

  it('refuses what is not text, and says what is wrong with a bad escape', () => {
    expect(() => read(`name = X'41'`, 'postgres')).to.throw(Unsupported, 'A bit string');
    expect(() => read(`name = _binary'a'`, 'mysql')).to.throw(Unsupported, '_binary');
    expect(() => read(raw`name = E'\u12'`, 'postgres')).to.throw(InputError, 'invalid Unicode escape');
    expect(() => read('a = 1 /* /* */', 'postgres')).to.throw(InputError, 'never closed');
  });

  it("refuses a comparison that MySQL's NULLIF would turn into one of text", () => {
    const time = "NULLIF(seen, '2000-01-01 00:00:00')";
    expect(() => read(`${time} = '2024-02-29 12:30:00'`, 'mysql')).to.throw(Unsupported, 'NULLIF of a time');
    const before = `${time} < '2024-02-29 12:30:00'`;
    expect(show(read(before, 'mysql'))).to.equal(show(read(before, 'postgres')));
  });

  it('keeps long names whole, and finds one that PostgreSQL has cut', () => {
    const [table, stem] = ['t'.repeat(70), 'é'.repeat(31)];
    const { domain } = USER.columns.get('name')!;
    const select = (columns: string[], sql: string, dialect: 'sqlite' | 'postgres') => {
      const schema = new Map([
        [table, tableWith(table, Object.fromEntries(columns.map((name) => [name, domain])))],
      ]);
      return show(readSelect(sql, { schema, dialect: dialectNamed(dialect) }).queries[0]!.where);
    };
    const sql = `SELECT * FROM "${table}" user WHERE ${stem}éa = 'long name 1' AND user."${stem}éb" = 'y'`;
    expect(select([`${stem}éa`, `${stem}éb`], sql, 'sqlite')).to.equal(
      `and((${stem}éa = 'long name 1'), (${stem}éb = 'y'))`,
    );
    expect(select([stem], sql, 'postgres')).to.equal(`and((${stem} = 'long name 1'), (${stem} = 'y'))`);
  });
});

const File = new EntitySchema({
  name: 'file',
  columns: { id: { type: 'int', primary: true }, path: { type: 'varchar', length: 20 } },
});

describeDatabases('a model file with tables', { entities: [File] }, (database) => {
  const tables = { file: { columns: { id: { type: 'int', primary: true }, path: { type: 'string' } } } };
  const pathFor = async (where: string, model: object = { tables }) => {
    const cases = [counting('found', `SELECT * FROM file WHERE ${where}`, '= 1')];
    const suite = await suiteOf(database.dataSource, { ...model, cases });
    const { groups, unsolved } = await solve(suite.model, { jobs: 1 });
    expect(unsolved, where).to.deep.equal([]);
    return rolledBack(database.dataSource, async (runner) => {
      await loadGroup(runner, suite, groups[0]!);
      return (await runner.query('SELECT path FROM file'))[0].path;
    });
  };

  it('is written as for SQLite on every database', async () => {
    expect(await pathFor(raw`"path" = 'C:\temp' || '\'`)).to.equal('C:\\temp\\');
    expect(await pathFor(raw`path LIKE 'C:\new%'`)).to.match(/^C:\\new/i);
  });

  if (database.dialect === 'sqlite') return;
  it("may also use what only the database's notation has", async () => {
    const where = database.dialect === 'mysql' ? raw`path = "it's" && path = 'it\'s'` : raw`path = E'it\'s'`;
    expect(await pathFor(where)).to.equal("it's");
    expect(await pathFor(raw`path LIKE 'a\_b'`)).to.match(/^a_b$/i);
  });

  if (database.dialect === 'mysql')
    it('differs in that from a file without', async () => {
      expect(await pathFor(raw`path = 'C:\temp'`, {})).to.equal('C:\temp');
    });
});
