import { expect } from 'chai';
import { explain } from '../../../src/explain/explain';
import { failureOf } from '../support';
import { ALL, describeServers, expectOutcomes, load, planOf } from './support';

const table = (...parts: string[]) => `CREATE TABLE t (id int PRIMARY KEY, ${parts.join(', ')})`;
const S = 's varchar(20) NOT NULL';
const N = 'n int NOT NULL';
const declaring = (expression: string, name = 'rule') => ({
  columns: { n: { type: 'int' as const } },
  checks: [{ name, expression }],
});

describeServers('what proves a case infeasible', ALL, ({ dialect, open }) => {
  it('is a check with any characters in it', async () => {
    const source = await open([table(S, "CHECK (s IN ('geöffnet', '😀', 'it''s'))")]);
    await expectOutcomes(
      source,
      {
        umlaut: ["s = 'geöffnet'", '= 1'],
        emoji: ["s = '😀'", '= 1'],
        quote: ["s = 'it''s'", '= 1'],
        other: ["s = 'x'", '= 1'],
      },
      ['other'],
    );
  });

  it('is a generated column with any characters in it', async () => {
    const value = dialect === 'mysql' ? "CONCAT(s, 'ö😀')" : "s || 'ö😀'";
    const source = await open([
      table(S, `g varchar(30) GENERATED ALWAYS AS (${value}) STORED`, "CHECK (s IN ('a', 'b'))"),
    ]);
    await expectOutcomes(source, { found: ["g = 'aö😀'", '= 1'] });
  });

  it('is the part of a check that can be read', async () => {
    const source = await open([table(S, N, "CHECK (n > 5 AND replace(s, 'a', 'b') <> 'x')")]);
    await expectOutcomes(source, { low: ['n = 5', '= 1'], high: ['n = 6', '= 1'] }, ['low']);
  });

  it('is a check that only the database has', async () => {
    await expectOutcomes(await open([table(N, 'CHECK (n > 5)')]), { low: ['n = 5', '= 1'] }, ['low']);
  });

  it("is an entity's check that the database lacks only if TypeORM creates none, and cases follow it", async () => {
    const source = await open([table(N)], declaring('n > 1000000'));
    const { plan } = await expectOutcomes(
      source,
      { low: ['n = 5', '= 1'], any: ['id > 0', '= 2'], never: ['n < 3 AND n > 4', '= 1'] },
      dialect === 'mysql' ? ['low', 'never'] : ['never'],
    );
    const group = plan.groups.find(({ cases }) => cases.some(({ name }) => name === 'any'));
    expect(group?.rows.t?.map(({ n }) => Number(n) > 1_000_000)).to.deep.equal([true, true]);
  });

  it("is not an entity's check that a migration loosened under the same name", async () => {
    const source = await open([table(N, 'CONSTRAINT rule CHECK (n >= 5)')], declaring('n > 5'));
    await expectOutcomes(source, { edge: ['n = 5', '= 1'], low: ['n = 4', '= 1'] }, ['low']);
  });

  it("is an entity's check that the database has rewritten", async () => {
    const check = 'n BETWEEN 1 AND 9 AND n NOT IN (3, 4) AND NOT (n = 7 OR 8 < n)';
    const source = await open([table(N, `CONSTRAINT other_name CHECK (${check})`)], declaring(check));
    const { suite } = await expectOutcomes(source, { gap: ['n = 3', '= 1'] }, ['gap']);
    expect(suite.model.schema.get('t')?.assumed).to.equal(undefined);
  });

  it("is an entity's unique only if the database has it", async () => {
    const columns = {
      n: { type: 'int', unique: true },
      s: { type: 'varchar', length: 20, unique: true },
    } as const;
    const source = await open([table(N, `${S} UNIQUE`)], { columns });
    await expectOutcomes(source, { n: ['n = 1', '= 2'], s: ["s = 'a'", '= 2'] }, ['s']);
  });
});

describeServers('a unique index on expressions', ALL, ({ dialect, open, require }) => {
  beforeEach(async function () {
    if (dialect === 'mysql') await require(this, 'mysql');
  });
  const indexed = (key: string, where = '') =>
    open([table(N, S), `CREATE UNIQUE INDEX k ON t (${key}) ${where}`]);
  const TWICE = { n: ['n = 1', '= 2'], both: ["n = 1 AND s = 'a'", '= 2'] } as const;

  it('counts the columns in its expressions', async () => {
    await expectOutcomes(await indexed('n, (lower(s))'), TWICE, ['both']);
  });

  it('is kept if it has nothing else', async () => {
    await expectOutcomes(await indexed('(lower(s))'), TWICE, ['both']);
  });

  it('exempts the rows for which an expression is NULL', async () => {
    const source = await indexed('(CASE WHEN n > 5 THEN n END)');
    await expectOutcomes(source, { exempt: ['n = 1', '= 2'], covered: ['n = 6', '= 2'] }, ['covered']);
  });

  it('proves nothing if an expression cannot be read', async () => {
    await expectOutcomes(await indexed("(nullif(replace(s, 'a', ''), ''))"), TWICE);
  });

  if (dialect === 'mysql') return;

  it('proves nothing if its condition cannot be read, and is then left to the database', async () => {
    const source = await indexed('n', "WHERE replace(s, 'a', 'b') = 'b'");
    await expectOutcomes(source, { exempt: ["n = 1 AND s = 'x'", '= 2'] });
    const { suite, plan } = await planOf(source, { covered: ["n = 1 AND s = 'a'", '= 2'] });
    expect((await failureOf(load(suite, plan.groups[0]!))).message).to.include('the unique index k');
  });
});

describeServers('a case that breaks an assumed rule', ['sqlite'], ({ open }) => {
  it('has a state of its own, and explain says why', async () => {
    const source = await open([table(N)], declaring('n > 9'));
    const { suite, plan } = await planOf(source, { high: ['n = 10', '= 1'], low: ['n = 5', '= 1'] });
    expect(plan.groups.map(({ cases }) => cases.map(({ name }) => name))).to.deep.equal([['high'], ['low']]);
    const lines = [];
    for await (const some of explain(suite.model.cases[1]!, plan, suite.model, { command: '' }))
      lines.push(...some);
    expect(lines.join('\n')).to.include('a rule that is only assumed').and.include('n > 9');
  });
});

describeServers('a unique index under another collation', ['sqlite'], ({ open }) => {
  it('lets rows differ in letter case alone', async () => {
    const source = await open([
      table(`${S} COLLATE NOCASE`),
      'CREATE UNIQUE INDEX k ON t (s COLLATE BINARY)',
    ]);
    await expectOutcomes(source, { twice: ["s = 'ab'", '= 2'] });
  });
});

describeServers("MySQL's catalog", ['mysql'], ({ open, require }) => {
  const members = ['ok😀', 'ok😢', 'why?', 'a\\b'];
  const ENUM = "e enum('ok😀', 'ok😢', 'why?', 'a\\\\b') COLLATE utf8mb4_bin NOT NULL";

  it("loses no member of an entity's enum or set", async () => {
    const columns = { e: { type: 'enum', enum: members }, f: { type: 'set', enum: ['😀', 'x'] } } as const;
    const source = await open([table(ENUM, "f set('😀', 'x') NOT NULL")], { columns });
    const searches = {
      emoji: ["e = 'ok😢'", '= 2'],
      mark: ["e = 'why?'", '= 1'],
      backslash: ["e = 'a\\\\b'", '= 1'],
    } as const;
    await expectOutcomes(source, searches);
  });

  it('proves nothing by the members of an enum that only the database has', async () => {
    await expectOutcomes(await open([table(ENUM)]), { emoji: ["e = 'ok😢'", '= 1'], any: ['id > 0', '= 3'] });
  });

  it('leaves a default with an emoji to the database', async () => {
    const { written } = await expectOutcomes(
      await open([table(`${S} DEFAULT 'a😀'`, "b varchar(9) DEFAULT 'a\\\\b'")]),
      { any: ['id > 0', '= 1'] },
    );
    expect(written[0]?.rows.t).to.deep.equal([{ id: 1, b: 'a\\b' }]);
  });

  it('keeps a prefix unique by its whole column', async () => {
    await expectOutcomes(
      await open([table(S, 'UNIQUE (s(1))')]),
      { many: ['id > 0', '= 20'], twice: ["s = 'a'", '= 2'] },
      ['twice'],
    );
  });

  it('proves nothing by a hash of text that ignores letter case', async () => {
    const source = await open([table(S, 'h char(64) AS (sha2(s, 256)) STORED UNIQUE')]);
    await expectOutcomes(source, { twice: ["s = 'ab'", '= 2'] });
  });

  it('has checks that are not enforced', async function () {
    await require(this, 'mysql');
    const source = await open([table(N, 'CONSTRAINT rule CHECK (n > 5) NOT ENFORCED')], declaring('n > 5'));
    await expectOutcomes(source, { low: ['n = 5', '= 1'] });
  });
});

describeServers("PostgreSQL's catalog", ['postgres'], ({ open, require }) => {
  it('has domains over domains', async () => {
    const source = await open([
      'CREATE DOMAIN amount AS numeric(5, 2) NOT NULL CHECK (VALUE > 0)',
      'CREATE DOMAIN small AS amount CHECK (VALUE < 10)',
      'CREATE DOMAIN tiny AS small CHECK (VALUE <> 2)',
      table('n tiny'),
    ]);
    const never = {
      zero: ['n = 0', '= 1'],
      ten: ['n = 10', '= 1'],
      two: ['n = 2', '= 1'],
      none: ['n IS NULL', '= 1'],
    } as const;
    await expectOutcomes(source, { ...never, fits: ['n = 9.99', '= 1'] }, Object.keys(never));
  });

  it('has checks and foreign keys that are not enforced', async function () {
    await require(this, 'postgres 18');
    const source = await open([table(N, 'CHECK (n > 5) NOT ENFORCED', 'p int REFERENCES t NOT ENFORCED')]);
    await expectOutcomes(source, { low: ['n = 5', '= 1'], orphan: ['p = 7 AND NOT id = 7', '= 1'] });
    const { plan } = await planOf(source, { any: ['p IS NOT NULL', '= 1'] });
    expect(plan.groups[0]?.rows.t?.map(({ id }) => id)).to.include(
      plan.groups[0]?.rows.t?.find(({ p }) => p !== undefined)?.p,
    );
  });

  it('has patterns whose classes take letters beyond ASCII', async () => {
    const source = await open([table(`${S} COLLATE "und-x-icu" CHECK (s ~ '^[[:alpha:]]+$')`)]);
    await expectOutcomes(source, { accent: ["s = 'José'", '= 1'] });
  });

  it('has patterns that JavaScript would read in another way', async () => {
    const source = await open([
      'CREATE EXTENSION citext',
      table("c citext CHECK (c::text !~ '[A-Z]')", "s text CHECK (s ~ '^[^]]+$')"),
    ]);
    await expectOutcomes(source, { cast: ["c = 'ab'", '= 1'], bracket: ["s = 'ab'", '= 1'] });
  });

  it('has exclusion constraints that bind one partition', async () => {
    const source = await open([
      `${table(N)} PARTITION BY RANGE (id)`,
      'CREATE TABLE t1 PARTITION OF t (EXCLUDE (n WITH =)) FOR VALUES FROM (0) TO (100)',
      'CREATE TABLE t2 PARTITION OF t DEFAULT',
    ]);
    await expectOutcomes(source, { twins: ['n = 1 AND id > 100', '= 2'] });
  });

  it('has checks that a row breaks as time passes', async () => {
    const source = await open([
      table(
        'ends timestamptz NOT NULL CHECK (ends > now())',
        'made timestamptz NOT NULL CHECK (made <= now())',
      ),
    ]);
    const { plan } = await planOf(source, {
      ended: ["ends < now() - interval '1 day'", '= 1'],
      early: ["made > now() + interval '1 day'", '= 1'],
    });
    expect(plan.unsolved.map(({ name }) => name)).to.deep.equal(['early']);
  });
});
