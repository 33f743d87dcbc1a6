import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import { Disagreement } from '../../../src/database/disagreement';
import { exportSql } from '../../../src/database/export';
import { loadGroup } from '../../../src/database/load';
import { Rejection } from '../../../src/database/rejection';
import { commitGroup } from '../../../src/database/seed';
import { verifyGroup } from '../../../src/database/verify';
import { writeState } from '../../../src/database/write';
import { rolledBack } from '../../../src/database/transaction';
import { readSuite } from '../../../src/read/suite';
import { counting, dump, failureOf, groupOf, suiteOf } from '../support';
import { ALL, describeServers, expectOutcomes, load, modelOf, planOf } from './support';

const table = (...parts: string[]) => `CREATE TABLE t (id int PRIMARY KEY, ${parts.join(', ')})`;
const THREE = { three: ['id > 0', '= 3'] } as const;
const text = (check: string) => `varchar(60) NOT NULL CHECK (${check})`;

/** Each is the type and the check of a column `x`. */
const COLUMNS = {
  sqlite: [
    text("x GLOB 'SKU-[0-9][0-9]*'"),
    text("instr(x, '@') > 1"),
    text("json_valid(x) AND json_type(x) = 'array'"),
    text("substr(x, 1, 3) = 'ab_' AND length(x) = 9"),
    text('x IS date(x)'),
    'blob NOT NULL CHECK (length(x) = 20)',
    'int NOT NULL CHECK (x & 7 = 0)',
    "date NOT NULL CHECK (strftime('%d', x) = '01')",
  ],
  postgres: [
    text("btrim(x) = upper(btrim(x)) AND position('@' IN x) > 1"),
    text("x SIMILAR TO '[A-Z]{3}-[0-9]{4}'"),
    text("left(x, 4) = 'cus_'"),
    text('x::inet IS NOT NULL'),
    'bytea NOT NULL CHECK (octet_length(x) = 32)',
    "jsonb NOT NULL CHECK (x ? 'version' AND jsonb_typeof(x -> 'version') = 'number')",
    `jsonb NOT NULL CHECK (x @> '{"kind": "a"}')`,
    "jsonb NOT NULL CHECK (x ->> 'kind' IN ('card', 'bank') AND x ? 'kind')",
    'jsonb NOT NULL CHECK (jsonb_array_length(x) >= 2)',
    "text[] NOT NULL CHECK (x <@ ARRAY['read', 'write'] AND cardinality(x) > 0)",
    'int[] NOT NULL CHECK (array_length(x, 1) = 7)',
    'numeric(8, 2) NOT NULL CHECK (round(x) = x AND sqrt(x) > 100)',
    'date NOT NULL CHECK (extract(isodow FROM x) = 1)',
    "timestamp NOT NULL CHECK (x = date_trunc('month', x))",
    "time NOT NULL CHECK (x > '22:30')",
    "interval NOT NULL CHECK (x <= '2 hours')",
  ],
  mysql: [
    text("locate('@', x) > 1"),
    text("left(x, 4) = 'cus_'"),
    text('binary x = binary upper(trim(x))'),
    'varbinary(40) NOT NULL CHECK (length(x) = 32)',
    "json NOT NULL CHECK (json_type(x) = 'ARRAY')",
    "json NOT NULL CHECK (json_contains_path(x, 'one', '$.version'))",
    'date NOT NULL CHECK (dayofweek(x) = 2)',
  ],
};

const RAISING = {
  sqlite: [
    "CREATE TRIGGER no_small BEFORE INSERT ON t WHEN NEW.n < 987654 BEGIN SELECT RAISE(ABORT, 'too small'); END",
  ],
  postgres: [
    "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION 'too small'; END $$",
    'CREATE TRIGGER no_small BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.n < 987654) EXECUTE FUNCTION refuse()',
  ],
  mysql: [
    "CREATE TRIGGER no_small BEFORE INSERT ON t FOR EACH ROW IF NEW.n < 987654 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'too small'; END IF",
  ],
};

const PREFIXED = "CONSTRAINT prefixed CHECK (substr(s, 1, 3) = 'ab_')";

function queriesOf(dataSource: DataSource) {
  const queries: string[] = [];
  dataSource.logger.logQuery = (query) => void queries.push(query);
  return queries;
}

describeServers('a rule that is not modelled', ALL, ({ dialect, open }) => {
  it('gets values that it takes, in every column at once', async () => {
    const columns = COLUMNS[dialect].map((column, at) => `x ${column}`.replace(/\bx\b/g, `x${at}`));
    await expectOutcomes(await open([table(...columns)]), THREE);
  });

  it('gets values for several columns that it ties together', async () => {
    const source = await open([
      table(
        'a varchar(20) NOT NULL',
        'b varchar(20) NOT NULL',
        "CHECK (substr(a, 1, 2) = 'q_' AND substr(b, 1, 2) = 'r_')",
      ),
    ]);
    await expectOutcomes(source, THREE);
  });

  it('changes a cell that a case reads only so that the case holds', async () => {
    const source = await open([table('s varchar(20) NOT NULL', PREFIXED)]);
    const { written } = await expectOutcomes(source, { suffix: ["s LIKE '%zz'", '= 2'] });
    for (const { s } of written[0]?.rows.t ?? []) expect(s).to.match(/^ab_.*zz$/);
  });

  it('takes along an input that equals the cell, and the rows that refer to it', async () => {
    const source = await open([
      `CREATE TABLE parent (s varchar(20) PRIMARY KEY, ${PREFIXED})`,
      table('s varchar(20) NOT NULL', 'FOREIGN KEY (s) REFERENCES parent (s)'),
    ]);
    const inputs = { code: { type: 'string' }, other: { type: 'string' } };
    const search = "SELECT * FROM t WHERE s = :code AND :other = 'x'";
    const suite = await suiteOf(source, { cases: [counting('found', search, '= 2', inputs)] });
    const rows = { parent: [{ s: 'x' }], t: [1, 2].map((id) => ({ id, s: 'x' })) };
    const group = groupOf(rows, { found: { code: 'x', other: 'x' } });
    const expected = groupOf(
      { parent: [{ s: 'ab_' }], t: [1, 2].map((id) => ({ id, s: 'ab_' })) },
      { found: { code: 'ab_', other: 'x' } },
    );
    expect([await load(suite, group), await load(suite, group)]).to.deep.equal([expected, expected]);
  });

  it('fails only the test whose case needs a row that it forbids', async () => {
    const source = await open([table('s varchar(20) NOT NULL', PREFIXED)]);
    const searches = {
      bad: ["s = 'zz'", '= 1'],
      suffix: ["s LIKE '%zz'", '= 1'],
      any: ['id > 0', '= 1'],
    } as const;
    const suite = await suiteOf(source, modelOf(searches));
    const group = groupOf({ t: [{ id: 1, s: 'zz' }] }, { bad: {}, suffix: {}, any: {} });
    const { cases, ...written } = await commitGroup(suite, group, { verify: false });
    const prove = (some: typeof cases) =>
      rolledBack(source, (runner) => verifyGroup(runner, suite, { ...written, cases: some }));
    await prove(cases.filter(({ name }) => name !== 'bad'));
    expect((await failureOf(prove(cases))).message)
      .to.include('Case "bad"')
      .and.include('The rule is the check prefixed');
    expect(await failureOf(commitGroup(suite, group))).to.be.instanceOf(Rejection);
  });

  it('holds in rows that refer to each other', async () => {
    const source = await open([
      table(
        's varchar(20) NOT NULL',
        'other int NOT NULL',
        PREFIXED,
        'FOREIGN KEY (other) REFERENCES t (id)',
      ),
    ]);
    const t = [1, 2].map((id) => ({ id, s: 'x', other: 3 - id }));
    const { rows } = await load(await suiteOf(source), groupOf({ t }));
    expect(rows.t?.map(({ s, other }) => [(s as string).slice(0, 3), other])).to.deep.equal([
      ['ab_', 2],
      ['ab_', 1],
    ]);
  });

  it('may be a trigger that raises on a value', async () => {
    const source = await open([table('n int NOT NULL', 's varchar(9) NOT NULL'), ...RAISING[dialect]]);
    const { plan, written } = await expectOutcomes(source, THREE);
    expect(written[0]?.rows.t?.map(({ s }) => s)).to.deep.equal(plan.groups[0]?.rows.t?.map(({ s }) => s));
    const decided = await planOf(source, { small: ['n = 1', '= 1'] });
    const error = await failureOf(load(decided.suite, decided.plan.groups[0]!));
    expect(error.message)
      .to.include('too small')
      .and.include('The rule is the trigger no_small')
      .and.include('"t.n"');
  });

  it('gives the same rows to every load, to the database and to an export', async () => {
    const source = await open([table('s varchar(20) NOT NULL UNIQUE', PREFIXED)]);
    const { suite, plan, written } = await expectOutcomes(source, THREE);
    const group = plan.groups[0]!;
    const anew = () => suiteOf(source, modelOf(THREE));
    expect(await commitGroup(await anew(), group)).to.deep.equal(written[0]);
    expect(await source.query('SELECT id, s FROM t ORDER BY id')).to.deep.equal(written[0]?.rows.t);

    await source.query("INSERT INTO t VALUES (9, 'ab_real')");
    const before = await dump(source);
    const exported = await exportSql(await anew(), group);
    expect(exported.group).to.deep.equal(written[0]);
    for (const { s } of written[0]?.rows.t ?? [])
      expect(exported.sql).to.include((s as string).replaceAll("'", "''"));
    expect(await dump(source)).to.deep.equal(before);

    await source.query('DELETE FROM t');
    const queries = queriesOf(source);
    expect(await load(suite, group)).to.deep.equal(written[0]);
    expect(queries.filter((query) => query.startsWith('INSERT'))).to.have.length(1);
  });

  it('costs a savepoint if the rows meet it, and starts `betweenStages` again if not', async () => {
    const source = await open([table('s varchar(20) NOT NULL', PREFIXED)]);
    const suite = await suiteOf(source);
    const calls: unknown[] = [];
    await load(suite, groupOf({ t: [{ id: 1, s: 'x' }] }), {
      betweenStages: async (written, next) =>
        void calls.push([written.flatMap(({ rows }) => rows), next.length]),
    });
    expect(calls.slice(-2)).to.deep.equal([
      [[], 1],
      [[{ id: 1, s: 'ab_' }], 0],
    ]);

    const queries = queriesOf(source);
    await load(suite, groupOf({ t: [{ id: 1, s: 'ab_c' }] }));
    expect(
      queries.filter((query) => /SAVEPOINT|INSERT/.test(query)).map((query) => query.split(' ')[0]),
    ).to.deep.equal(['SAVEPOINT', 'INSERT', 'RELEASE']);
  });

  it("gets only its generator's values in a column that has one", async () => {
    const dataSource = await open([table('s varchar(20) NOT NULL', PREFIXED)]);
    const suiteWith = (generate: (context: { index: number }) => string) =>
      readSuite({ dataSource, scenarios: [], modelFiles: [], columns: { 't.s': { generate } } });
    const group = groupOf({ t: [{ id: 1, s: 'x0' }] });
    const { rows } = await load(
      await suiteWith(({ index }) => (index < 3 ? `x${index}` : `ab_${index}`)),
      group,
    );
    expect(rows.t).to.deep.equal([{ id: 1, s: 'ab_3' }]);
    expect((await failureOf(load(await suiteWith(({ index }) => `x${index}`), group))).message).to.include(
      'prefixed',
    );
  });

  it('is named with its table, the cases and the settings that would settle it', async () => {
    const source = await open([table('s varchar(20) NOT NULL', PREFIXED)], {
      columns: { label: { name: 's', type: 'varchar' } },
    });
    const { suite, plan } = await planOf(source, { fixed: ["s = 'other'", '= 1'] });
    const error = await failureOf(load(suite, plan.groups[0]!));
    expect(error).to.be.instanceOf(Disagreement);
    expect(error.message)
      .to.include('The database rejected the rows of t: ')
      .and.include('The rule is the check prefixed (')
      .and.include('read by "fixed"')
      .and.include('@Range(min, max) on t.label')
      .and.include('@Generate(({ faker, index }) => ...) on t.label')
      .and.include('columns: { "t.s": { generate:');
  });

  it('is named, and not the rules that were settled before it', async () => {
    const hopeless = "CONSTRAINT z_never CHECK (substr(u, 1, 1) = 'abc')";
    const source = await open([table('s varchar(20) NOT NULL', 'u char(2) NOT NULL', PREFIXED, hopeless)]);
    const error = await failureOf(load(await suiteOf(source), groupOf({ t: [{ id: 1, s: 'x', u: 'x' }] })));
    expect(error.message).to.include('The rule is the check z_never');
  });

  it('is named whatever its kind', async () => {
    const source = await open([
      table(
        's varchar(9) NOT NULL',
        'n int CHECK (n > 0)',
        'p int',
        'CONSTRAINT one_s UNIQUE (s)',
        'FOREIGN KEY (p) REFERENCES t (id)',
      ),
    ]);
    const suite = await suiteOf(source);
    const messageOf = async (...t: object[]) =>
      (await failureOf(rolledBack(source, (runner) => writeState(runner, suite, { t } as never)))).message;
    expect(await messageOf({ id: 1, s: 'a' }, { id: 2, s: 'a' })).to.match(
      /The rule is the unique index \S+ on \(s\)/,
    );
    expect(await messageOf({ id: 1, s: 'a' }, { id: 1, s: 'b' })).to.include('The rule is the key on (id)');
    expect(await messageOf({ id: 1, s: null })).to.include('The rule is the NOT NULL on s');
    expect(await messageOf({ id: 1, s: 'a', n: 0 }))
      .to.include('The rule is the check')
      .and.include('"t.n": { min:');
    expect(await messageOf({ id: 1, s: 'a', p: 5 }))
      .to.include('The rule is the foreign key')
      .and.include('"t.p"');
  });
});

describeServers('a rule that no value gets past', ALL, ({ dialect, open }) => {
  it('is searched in full only once, however many ways past triggers are tried', async () => {
    const source = await open([
      table('s varchar(60) NOT NULL', 'n int', "CONSTRAINT never CHECK (substr(s, 1, 1) = 'abc')"),
      ...RAISING[dialect],
    ]);
    const [suite, queries] = [await suiteOf(source), queriesOf(source)];
    const inserts = async () => {
      const error = await failureOf(commitGroup(suite, groupOf({ t: [{ id: 1, s: 'x' }] })));
      expect(error).to.be.instanceOf(Rejection);
      expect(error.message).to.include('The rule is the check never').and.include('no_small');
      return queries.splice(0).filter((query) => query.startsWith('INSERT')).length;
    };
    expect(await inserts()).to.be.within(100, 1700);
    expect(await inserts()).to.be.below(110);
  });
});

describeServers('rows that were changed to get past a trigger', ALL, ({ dialect, open }) => {
  it('are those that the ledger records, and that later loads of the group write at once', async () => {
    const source = await open([table('n int NOT NULL'), ...RAISING[dialect]]);
    const suite = await suiteOf(source);
    const seed = () => commitGroup(suite, groupOf({ t: [{ id: 1, n: 1 }] }), { verify: false });
    const { rows } = await seed();
    expect(await source.query('SELECT * FROM t'))
      .to.deep.equal(rows.t)
      .and.deep.equal([{ id: 1, n: 987_654 }]);
    const queries = queriesOf(source);
    expect((await seed()).rows).to.deep.equal(rows);
    expect(queries.filter((query) => /^INSERT INTO \W?t\W/.test(query))).to.have.length(1);
  });
});

describeServers('a rule that ends the transaction', ['sqlite'], ({ open }) => {
  it('is not tried again, since later rows would be committed', async () => {
    const source = await open([
      table('n int NOT NULL'),
      ...RAISING.sqlite.map((sql) => sql.replace('ABORT', 'ROLLBACK')),
    ]);
    const error = await failureOf(load(await suiteOf(source), groupOf({ t: [{ id: 1, n: 1 }] })));
    expect(error.message).to.include('no_small');
    expect((await dump(source)).t).to.deep.equal([]);
  });
});

describeServers('a rule that is not modelled', ['postgres'], ({ open }) => {
  const slots = (rule: string, type = 'timestamptz') =>
    open([
      'CREATE EXTENSION btree_gist',
      table(
        'court int NOT NULL',
        `starts ${type} NOT NULL`,
        `ends ${type} NOT NULL`,
        'CHECK (starts < ends)',
        `CONSTRAINT apart EXCLUDE USING gist ${rule}`,
      ),
    ]);
  const BY_COURT = '(court WITH =, tstzrange(starts, ends) WITH &&)';

  for (const [rule, type] of [
    [BY_COURT],
    [`${BY_COURT} DEFERRABLE INITIALLY DEFERRED`],
    [`${BY_COURT} WHERE (court > 0)`],
    ["(daterange(starts, ends, '[]') WITH &&)", 'date'],
    ['(court WITH =, int4range(starts, ends) WITH &&)', 'int'],
  ] as const) {
    it(`may be the exclusion ${rule}`, async () => {
      await expectOutcomes(await slots(rule, type), { many: ['court = 1', '= 30'] });
    });
  }

  it('keeps intervals apart inside the times that cases ask for', async () => {
    await expectOutcomes(await slots(BY_COURT), {
      day: ["court = 1 AND starts >= '2030-05-01' AND ends <= '2030-05-02'", '= 6'],
      running: ['court = 2 AND starts < now() AND ends > now()', '= 1'],
      other: ["court = 2 AND id = 50 AND starts < now() - interval '1 hour' AND ends > now()", '= 1'],
    });
  });

  it('moves earlier rows out of the way of one that a case decides', async () => {
    const source = await slots(BY_COURT);
    const suite = await suiteOf(
      source,
      modelOf({
        court: ['court = 1', '= 2'],
        fixed: ["id = 2 AND starts = '2030-05-01' AND ends = '2030-05-02'", '= 1'],
      }),
    );
    const t = [
      { id: 1, court: 1, starts: '2030-01-01T00:00:00.000Z', ends: '2031-01-01T00:00:00.000Z' },
      { id: 2, court: 1, starts: '2030-05-01T00:00:00.000Z', ends: '2030-05-02T00:00:00.000Z' },
    ];
    expect((await load(suite, groupOf({ t }, { court: {}, fixed: {} }))).rows.t?.[1]).to.deep.equal(t[1]);
  });

  it('is a unique if it is an exclusion on equality alone', async () => {
    await expectOutcomes(
      await slots('(court WITH =) WHERE (court > 5)'),
      { low: ['court = 1', '= 2'], high: ['court = 6', '= 2'] },
      ['high'],
    );
  });

  it("may be in a domain, or in the application's own function", async () => {
    const source = await open([
      "CREATE FUNCTION is_sku(code text) RETURNS boolean LANGUAGE sql AS $$ SELECT code ~ '^SKU-\\d{5}$' $$",
      'CREATE DOMAIN sku AS text CHECK (is_sku(VALUE))',
      'CREATE DOMAIN own_sku AS sku',
      table('a sku NOT NULL', 'b own_sku NOT NULL UNIQUE'),
    ]);
    await expectOutcomes(source, THREE);
  });

  it('may be a unique on the month of a day that must be the first', async () => {
    const source = await open([
      table('d date NOT NULL CHECK (extract(day FROM d) = 1)', `z ${text("left(z, 2) = 'z_'")}`),
      "CREATE UNIQUE INDEX monthly ON t (date_trunc('month', d::timestamp))",
    ]);
    await expectOutcomes(source, { many: ['id > 0', '= 15'] });
  });

  it('is named, and not a rule on another column that was settled after it', async () => {
    const source = await open([
      table("a text NOT NULL CHECK (left(a, 2) = 'a_')", "z text NOT NULL CHECK (left(z, 2) = 'z_')"),
      'CREATE UNIQUE INDEX prefix ON t (left(a, 2))',
    ]);
    const { suite, plan } = await planOf(source, THREE);
    const { message } = await failureOf(load(suite, plan.groups[0]!));
    expect(message).to.contain('Give t.a values').and.not.contain('t.z');
  });

  it("sees a time by the column's own clock", async () => {
    const source = await open([table("at timestamptz NOT NULL CHECK (at = date_trunc('month', at))")]);
    const suite = await suiteOf(source);
    const { rows } = await rolledBack(source, async (runner) => {
      await runner.query("SET LOCAL TIME ZONE 'Asia/Kolkata'");
      return loadGroup(runner, suite, groupOf({ t: [{ id: 1, at: '2024-05-20T10:00:00.000Z' }] }));
    });
    expect(rows.t).to.deep.equal([{ id: 1, at: '2024-04-30T18:30:00.000Z' }]);
  });

  it('may be a deferred trigger', async () => {
    const source = await open([
      table('n int NOT NULL'),
      RAISING.postgres[0]!,
      'CREATE CONSTRAINT TRIGGER no_small AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.n < 987654) EXECUTE FUNCTION refuse()',
    ]);
    const { written } = await expectOutcomes(source, THREE);
    expect(written[0]?.rows.t?.map(({ n }) => Number(n) >= 987_654)).to.deep.equal([true, true, true]);
  });

  it('may be a unique on an expression', async () => {
    const source = await open([
      table('at timestamp NOT NULL'),
      "CREATE UNIQUE INDEX monthly ON t (date_trunc('month', at))",
    ]);
    await expectOutcomes(source, { many: ['id > 0', '= 20'] });
  });
});
