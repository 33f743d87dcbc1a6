import { expect } from 'chai';
import { EntitySchema } from 'typeorm';
import { isDecided } from '../../src/model/collation';
import { evaluatorOf } from '../../src/model/evaluate/expression';
import { uniqueFault } from '../../src/model/evaluate/integrity';
import { type Compare } from '../../src/model/expression';
import { MODES } from '../../src/model/mode';
import { undecided } from '../../src/model/reading';
import { tableOf } from '../../src/model/schema';
import { caseInFull } from '../../src/project/fingerprint';
import { readCondition, tableScope } from '../../src/read/sql';
import { counting, runAll, suiteOf } from '../database/support';
import { eachPath } from '../read/scenarios/each-path';
import { describeDatabases, type TestDatabase } from '../support/databases';
import { dialectNamed } from '../support/dialects';
import { outcomesOf } from './support';

/** Texts that every collation with a rule of its own must judge exactly. */
const EVERYDAY =
  'abc|ABC|abc |ab|a_c|a-c|abd|Z|9| ||Jose|José|JOSÉ|Straße|Strasse|Strase|ёж|ЕЖ|й|и|中|😀|😁'.split('|');
const UNUSUAL = 'Jose\u0301|æ|ae|Ø|o|ł|l|İ|ı|i|I|y|j|ΟΣ|ος|οσ|ａ|a|ア|あ|ﬁ|fi'.split('|');
const TEXTS = [...EVERYDAY, ...UNUSUAL];

const mysqlTypes = (names: string) => names.split(' ').map((name) => `varchar(9) COLLATE utf8mb4_${name}`);
const ICU = { level1: 'und-u-ks-level1', level2: 'en-US@colStrength=secondary', shifted: 'und-u-ka-shifted' };
const INEXACT = /shifted|swedish|turkish|lithuanian|roman|ai_cs/;

/** The types of text column to try, and the one that applications get or choose to ignore letter case. */
async function prepare({ dialect, dataSource }: TestDatabase) {
  if (dialect === 'sqlite')
    return { usual: 'text COLLATE NOCASE', exact: 'text', others: ['text COLLATE RTRIM'], flavour: 'sqlite' };
  if (dialect === 'postgres') {
    await runAll(
      dataSource,
      'CREATE EXTENSION citext',
      ...Object.entries(ICU).map(
        ([name, locale]) =>
          `CREATE COLLATION ${name} (provider = icu, locale = '${locale}', deterministic = false)`,
      ),
    );
    const others = ['"C"', '"en-x-icu"', ...Object.keys(ICU)].map((name) => `text COLLATE ${name}`);
    return { usual: 'citext', exact: 'text', others, flavour: 'postgres' };
  }
  const [{ version }] = await dataSource.query('SELECT version() AS version');
  const flavour = /mariadb/i.test(version) ? 'mariadb' : 'mysql';
  const [usual = '', exact = '', ...others] = mysqlTypes(
    flavour === 'mariadb'
      ? 'general_ci bin unicode_ci swedish_ci turkish_ci lithuanian_ci nopad_bin general_nopad_ci uca1400_ai_ci uca1400_as_ci uca1400_ai_cs'
      : '0900_ai_ci bin unicode_ci swedish_ci turkish_ci roman_ci general_ci 0900_bin 0900_as_ci 0900_as_cs',
  );
  return { usual, exact, others, flavour };
}

const varchar = { type: 'varchar', length: 9 } as const;
const Word = new EntitySchema<{ id: number; name: string; code: string }>({
  name: 'word',
  columns: { id: { type: 'int', primary: true }, name: varchar, code: varchar },
});

describeDatabases('collations', { entities: [Word], options: { synchronize: false } }, (database) => {
  const { dialect } = database;
  let types: Awaited<ReturnType<typeof prepare>>;
  before(async () => void (types = await prepare(database)));

  const create = (name: string, code = types.exact) =>
    runAll(
      database.dataSource,
      'DROP TABLE IF EXISTS word',
      `CREATE TABLE word (id int PRIMARY KEY, name ${name} NOT NULL, code ${code} NOT NULL)`,
    );

  /** Holds each condition on `name` and `code` against the database, for every two texts. */
  async function compareOnPairs(type: string, other: string, conditions: string[]) {
    const { dataSource } = database;
    await create(type, other);
    const pairs = TEXTS.flatMap((name) => TEXTS.map((code) => ({ name, code })));
    const { literal } = dialectNamed(dialect)!.syntax;
    const values = pairs.map(({ name, code }, id) => `(${id}, ${literal(name)}, ${literal(code)})`);
    await dataSource.query(`INSERT INTO word VALUES ${values.join()}`);
    const table = tableOf((await suiteOf(dataSource)).model.schema, 'word');
    const setting = { now: 0n, dialect: dialectNamed(dialect) };
    const wrong: string[] = [];
    for (const sql of conditions) {
      const atom = readCondition(sql, tableScope(table, setting.dialect)) as Compare;
      const answers = await dataSource.query(`SELECT (${sql}) AS answer FROM word ORDER BY id`);
      pairs.forEach((pair, at) => {
        const texts = Object.values(pair);
        const isEveryday = texts.every((text) => EVERYDAY.includes(text));
        // Which letters have a capital is up to the server's library, and `_cs` is taken to equate nothing.
        if (!isEveryday && (sql.includes('(') || type.endsWith('as_cs'))) return;
        const answer = Number(answers[at].answer) === 1;
        if (undecided([atom], texts).length > 0) {
          if (isEveryday && atom.op !== '<' && !INEXACT.test(type))
            wrong.push(`${sql} is left open for ${texts.join('|')}`);
          return;
        }
        const rows = new Map([['word', new Map(Object.entries(pair))]]);
        for (const mode of MODES)
          if (
            (evaluatorOf(atom)({ rows, inputs: new Map(), reading: { ...setting, mode } }) === 1n) !==
            answer
          )
            wrong.push(`${sql} is ${answer} for ${texts.join('|')}`);
        if (sql !== 'name = code' || type !== other) return;
        const both = texts.map((text) => new Map([['name', text]]));
        if (answer !== (uniqueFault(table, { columns: ['name'] }, both, setting) !== undefined))
          wrong.push(`a unique is wrong for ${texts.join('|')}`);
      });
    }
    expect([...new Set(wrong)], type).to.deep.equal([]);
  }

  it("give the database's equality, uniqueness, order and LIKE wherever they claim to know", async () => {
    for (const type of [types.usual, types.exact, ...types.others]) {
      // PostgreSQL has no LIKE under a nondeterministic collation before version 18.
      const like = /COLLATE (level|shifted)/.test(type) ? [] : ['name LIKE code'];
      await compareOnPairs(type, type, ['name = code', 'name < code', ...like]);
    }
  });

  it('are picked as the database picks them, between two columns and through functions', () =>
    compareOnPairs(types.usual, types.exact, [
      'name = code',
      'code = name',
      'name LIKE code',
      'code LIKE name',
      "name LIKE CONCAT(code, '%')",
      "LOWER(name) = 'ABC'",
      "LOWER(name) LIKE 'AB%'",
      "COALESCE(name, 'x') = 'ABC'",
      "CONCAT(name, 'c') = 'ABC'",
    ]));

  it('decide which paths are dead', async () => {
    await create(types.usual);
    await database.dataSource.query('CREATE UNIQUE INDEX one_name ON word (name)');
    const pairs = {
      case: ['abc', 'ABC'],
      accent: ['Jose', 'José'],
      capital: ['José', 'JOSÉ'],
      space: ['abc', 'abc '],
      sharp: ['Straße', 'Strasse'],
      emoji: ['😀', '😁'],
    };
    const equal = {
      sqlite: ['case'],
      postgres: ['case', 'capital'],
      mysql: ['case', 'accent', 'capital', 'sharp'],
      mariadb: ['case', 'accent', 'capital', 'space', 'emoji'],
    }[types.flavour]!;
    const cases = Object.entries(pairs).flatMap(([name, [a, b]]) => [
      [`${name} alike`, `name = '${a}' AND name = '${b}'`, equal.includes(name)] as const,
      [
        `${name} twice`,
        [`id = 1 AND name = '${a}'`, `id = 2 AND name = '${b}'`],
        !equal.includes(name),
      ] as const,
    ]);
    const outcomes = await outcomesOf(
      database,
      'word',
      Object.fromEntries(cases.map(([name, where]) => [name, [where].flat()])),
    );
    expect(outcomes).to.deep.equal(
      Object.fromEntries(cases.map(([name, , holds]) => [name, holds ? 'solved' : 'dead'])),
    );
  });

  it("make a stored proof stale only where the first release misjudged the case's strings", async () => {
    await create(types.usual);
    const [a, b] = { mysql: ['Straße', 'Strasse'], mariadb: ['Straße', 'Strase'] }[types.flavour] ?? [
      'José',
      'Jose',
    ];
    const cases = [
      counting('misjudged', `SELECT * FROM word WHERE name = '${a}' AND name <> '${b}'`, '>= 1'),
      counting('judged well', "SELECT * FROM word WHERE name = 'José' AND name <> 'josé'", '>= 1'),
    ];
    const { model } = await suiteOf(database.dataSource, { cases });
    const changed = model.cases.filter(
      (each) => caseInFull(each, model, 'infeasible') !== caseInFull(each, model, undefined),
    );
    expect(changed.map(({ name }) => name)).to.deep.equal(['misjudged']);
  });

  if (dialect === 'postgres') {
    it('ignore the trailing spaces of a char(n)', async () => {
      await create("char(3) CHECK (name IN ('a ', 'b', 'cd '))");
      const outcomes = await outcomesOf(database, 'word', {
        bare: "name = 'a'",
        padded: "name = 'b  '",
        'past its length': "name = 'cd     '",
        both: "name = 'a' AND name = 'a '",
        apart: "name = 'a' AND name <> 'a '",
        forbidden: "name = 'e '",
      });
      expect(outcomes).to.deep.equal({
        bare: 'solved',
        padded: 'solved',
        'past its length': 'solved',
        both: 'solved',
        apart: 'dead',
        forbidden: 'dead',
      });
    });
  }

  if (dialect === 'mysql') {
    it('call no path dead by what they are not sure of', async () => {
      await create(mysqlTypes('swedish_ci')[0]!);
      const outcomes = await outcomesOf(database, 'word', {
        plain: "name = 'Müller'",
        tailored: "name = 'Müller' AND name = 'Myller'",
        apart: "name = 'Åsa' AND name <> 'Asa'",
        padded: "code = 'abc' AND CHAR_LENGTH(code) = 5",
        never: "name = 'a' AND name <> 'A'",
      });
      expect(outcomes).to.deep.equal({
        plain: 'solved',
        tailored: 'open',
        apart: 'open',
        padded: 'solved',
        never: 'dead',
      });
    });

    it('still prove what holds in any language', async () => {
      await create(mysqlTypes('lithuanian_ci')[0]!);
      const outcomes = await outcomesOf(database, 'word', {
        'i is y': "name = 'pin' AND name = 'pyn'",
        never: "name = 'paid' AND name = 'new'",
      });
      expect(outcomes).to.deep.equal({ 'i is y': 'open', never: 'dead' });
    });
  }

  it('take an emoji for one character, in lengths, LIKE and order', async () => {
    await create(types.exact, dialect === 'postgres' ? 'varchar(9) COLLATE "C"' : types.exact);
    const length = dialect === 'sqlite' ? 'LENGTH' : 'CHAR_LENGTH';
    const outcomes = await outcomesOf(database, 'word', {
      pattern: "name LIKE '_😁' AND name <> '😁😁' AND code > '\uffee' AND code IN ('😁', '\uffee')",
      length: `name IN ('😀', 'ab') AND LENGTH(name) = ${dialect === 'mysql' ? 4 : 1} AND ${length}(name) = 1`,
      full: `name = '${'😀'.repeat(9)}'`,
      'too long': `name = '${'😀'.repeat(10)}'`,
      halves: "name LIKE '😀' AND name LIKE '__'",
    });
    expect(outcomes).to.deep.equal({
      pattern: 'solved',
      length: 'solved',
      full: 'solved',
      'too long': 'dead',
      halves: 'dead',
    });
  });

  if (dialect === 'postgres')
    it('call no path dead under a collation that they do not know', async () => {
      await create('text COLLATE shifted');
      const outcomes = await outcomesOf(database, 'word', {
        plain: "name = 'a-b'",
        punctuation: "name = 'a-b' AND name = 'ab'",
      });
      expect(outcomes).to.deep.equal({ plain: 'solved', punctuation: 'open' });
    });

  it("do not apply to the application's own tests of an input or of a found row", async () => {
    await create(types.usual);
    class Lookup {
      name = '';
    }
    await eachPath(
      database,
      Lookup,
      ({ db, input, guard, when }) => {
        const word = db.one(Word, { name: input.name });
        db.one(Word, { id: word.id, name: 'admin' });
        guard(input.name, 'admin');
        return when(word.name, 'admin');
      },
      async ({ input, outcome, manager }) => {
        const word = await manager.findOneByOrFail(Word, { name: input.name });
        expect([input.name, word.name === 'admin']).to.deep.equal(['admin', outcome]);
      },
    );
  });
});

describe('a collation', () => {
  it('is sure of the order of plain words only, unless it is by code point', () => {
    expect(isDecided('locale', 'order', ['ab', 'b2'])).to.equal(true);
    expect(isDecided('locale', 'order', ['a_b', 'ab'])).to.equal(false);
    expect(isDecided('general_ci padded', 'order', ['a_b', 'É'])).to.equal(true);
  });
});
