import { expect } from 'chai';
import { nodes } from '../../../src/model/expression';
import { failureOf, groupOf, suiteOf } from '../support';
import { describeServers, expectOutcomes, load, planOf } from './support';

const day = (offset: number) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);
const ANY = { any: ['id > 0', '= 3'] } as const;

describeServers('partitions', ['postgres'], ({ open }) => {
  const divided = (key: string) =>
    `CREATE TABLE t (id int NOT NULL, n int NOT NULL, s varchar(9), at timestamptz NOT NULL, p int) PARTITION BY ${key}`;
  const part = (name: string, values: string, parent = 't') =>
    `CREATE TABLE ${name} PARTITION OF ${parent} ${values.startsWith('DEFAULT') ? '' : 'FOR VALUES'} ${values}`;

  it('by range leave gaps, and adjacent ranges are one condition', async () => {
    const ranges = Array.from({ length: 40 }, (_, at) =>
      part(`t${at}`, `FROM (${1000 + at}) TO (${1001 + at})`),
    );
    const source = await open([divided('RANGE (n)'), ...ranges, part('low', 'FROM (MINVALUE) TO (-5)')]);
    const searches = {
      ...ANY,
      last: ['n = 1039', '= 1'],
      low: ['n < 0', '= 1'],
      gap: ['n = 0', '= 1'],
      past: ['n = 1040', '= 1'],
    } as const;
    const { suite } = await expectOutcomes(source, searches, ['gap', 'past']);
    const parts = suite.model.schema.get('t')?.checks.flatMap(({ condition }) => nodes(condition));
    expect(parts?.filter(({ kind }) => kind === 'compare')).to.have.length(3);
  });

  it('by list take NULL only if it is listed', async () => {
    const source = await open([divided('LIST (s)'), part('a', "IN ('eu', 'it''s')"), part('b', "IN ('us')")]);
    await expectOutcomes(
      source,
      { ...ANY, us: ["s = 'us'", '= 1'], asia: ["s = 'asia'", '= 1'], none: ['s IS NULL', '= 1'] },
      ['asia', 'none'],
    );
  });

  it('take every row if one is the default, or the hashes are complete', async () => {
    const hashes = [
      [2, 0],
      [4, 1],
      [4, 3],
    ].map(([modulus, rest]) => part(`h${rest}`, `WITH (MODULUS ${modulus}, REMAINDER ${rest})`, 'other'));
    const source = await open([
      divided('LIST (s)'),
      part('a', "IN ('eu')"),
      part('other', 'DEFAULT PARTITION BY HASH (id)'),
      ...hashes,
    ]);
    const { suite } = await expectOutcomes(source, { ...ANY, asia: ["s = 'asia'", '= 1'] });
    expect([suite.model.schema.get('t')?.checks, suite.warnings]).to.deep.equal([[], []]);
  });

  it('have several levels and columns', async () => {
    const source = await open([
      divided('LIST (s)'),
      part('eu', "IN ('eu') PARTITION BY RANGE (n, id)"),
      part('eu1', 'FROM (10, 5) TO (20, 5)', 'eu'),
      part('us', "IN ('us') PARTITION BY LIST (n)"),
    ]);
    const never = { us: ["s = 'us'", '= 1'], before: ['n = 10 AND id = 4', '= 1'] } as const;
    await expectOutcomes(source, { ...ANY, ...never, edge: ['n = 20', '= 1'] }, Object.keys(never));
  });

  for (const [key, values] of [
    ['HASH (n)', 'WITH (MODULUS 5, REMAINDER 3)'],
    ['LIST ((n % 7))', 'IN (4)'],
    ['LIST (left(s, 2))', "IN ('zq')"],
    ["RANGE (extract(year FROM at AT TIME ZONE 'UTC'))", 'FROM (2041) TO (2042)'],
  ] as const) {
    it(`by ${key} get rows that they take`, async () => {
      await expectOutcomes(await open([divided(key), part('one', values)]), ANY);
    });
  }

  it('by time take times that are relative to now, and prove nothing', async () => {
    const source = await open([
      divided('RANGE (at)'),
      part('recent', `FROM ('${day(-10)}') TO ('${day(10)}')`),
    ]);
    await expectOutcomes(source, {
      ...ANY,
      past: ["at < now() - interval '3 days'", '= 2'],
      next: ['at > now()', '= 1'],
    });
    const { suite, plan } = await planOf(source, { old: ["at < now() - interval '30 days'", '= 1'] });
    expect((await failureOf(load(suite, plan.groups[0]!))).message)
      .to.include('The rule is the partition bounds on at')
      .and.include('read by "old"')
      .and.include('@Range(min, max)')
      .and.include('create a partition');
  });

  it('by time get the rows of a plan that is older than they are', async () => {
    const source = await open([
      divided('RANGE (at)'),
      part('recent', `FROM ('${day(-10)} 00:00Z') TO ('${day(10)} 00:00Z')`),
    ]);
    const { rows } = await load(await suiteOf(source), groupOf({ t: [{ id: 1, n: 1, at: 'now-400d' }] }));
    expect(rows.t?.[0]?.at).to.satisfy((at: string) => at > day(-10) && at < day(10));
  });

  it('have checks, NOT NULLs and uniques of their own', async () => {
    const source = await open([
      divided('LIST (s)'),
      part('a', "IN ('a')"),
      part('b', "IN ('b')"),
      'ALTER TABLE a ADD CHECK (n > 100), ADD UNIQUE (n), ALTER p SET NOT NULL',
    ]);
    const never = {
      low: ["s = 'a' AND n = 1", '= 1'],
      twice: ["s = 'a' AND n = 101", '= 2'],
      none: ["s = 'a' AND p IS NULL", '= 1'],
    } as const;
    await expectOutcomes(
      source,
      { ...never, a: ["s = 'a'", '= 3'], b: ["s = 'b' AND n = 1 AND p IS NULL", '= 2'] },
      Object.keys(never),
    );
  });

  it('have foreign keys of their own, which bind no other partition', async () => {
    const source = await open([
      divided('LIST (s)'),
      part('a', "IN ('a')"),
      part('b', "IN ('b')"),
      'CREATE TABLE parent (id int PRIMARY KEY CHECK (id > 500))',
      'ALTER TABLE a ADD FOREIGN KEY (n) REFERENCES parent',
    ]);
    await expectOutcomes(source, { a: ["s = 'a'", '= 2'], b: ["s = 'b' AND n = 1", '= 1'] });
  });

  it('are referred to', async () => {
    const source = await open([
      'CREATE TABLE parent (id int NOT NULL, kind int NOT NULL) PARTITION BY LIST (kind)',
      part('first', 'IN (1)', 'parent'),
      part('second', 'IN (77)', 'parent'),
      'ALTER TABLE second ADD PRIMARY KEY (id)',
      'CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL REFERENCES second)',
    ]);
    await expectOutcomes(source, ANY);
  });
});

describeServers('partitions', ['mysql'], ({ open, require }) => {
  const divided = (key: string, ...values: string[]) =>
    open([
      `CREATE TABLE t (id int NOT NULL, n int NOT NULL, s varchar(9), at datetime NOT NULL) PARTITION BY ${key}
       (${values.map((each, at) => `PARTITION p${at} ${each === 'DEFAULT' ? '' : 'VALUES'} ${each}`).join(', ')})`,
    ]);

  it('by range end at the last bound', async () => {
    const source = await divided('RANGE (n)', 'LESS THAN (-20)', 'LESS THAN (-10)');
    await expectOutcomes(source, { ...ANY, edge: ['n = -11', '= 1'], past: ['n = -10', '= 1'] }, ['past']);
  });

  it('by range of several columns', async () => {
    const source = await divided('RANGE COLUMNS (n, id)', 'LESS THAN (-5, 10)');
    await expectOutcomes(
      source,
      { ...ANY, edge: ['n = -5 AND id = 9', '= 1'], past: ['n = -5 AND id = 10', '= 1'] },
      ['past'],
    );
  });

  it('by list of several columns', async () => {
    const source = await divided('LIST COLUMNS (n, s)', "IN ((7, 'ö'), (8, NULL))", "IN ((9, '😀'))");
    const searches = {
      none: ['s IS NULL', '= 1'],
      emoji: ["s = '😀'", '= 1'],
      mixed: ["n = 8 AND s = 'ö'", '= 1'],
    } as const;
    await expectOutcomes(source, { ...ANY, ...searches }, ['mixed']);
  });

  it('by a list of 0 take nothing else', async () => {
    await expectOutcomes(await divided('LIST (n)', 'IN (5)', 'IN (0)'), { ...ANY, other: ['n = 1', '= 1'] }, [
      'other',
    ]);
  });

  it('take every row if one is the default', async function () {
    await require(this, 'mariadb');
    await expectOutcomes(await divided('LIST (n)', 'IN (5)', 'DEFAULT'), { other: ['n = 1', '= 1'] });
  });

  for (const [key, values] of [
    ['RANGE (year(at))', 'LESS THAN (2001)'],
    ['RANGE (to_days(at))', "LESS THAN (to_days('2001-01-01'))"],
    ['RANGE COLUMNS (at)', "LESS THAN ('2001-01-01')"],
    ['LIST (year(at))', 'IN (2041)'],
    ['LIST (month(at))', 'IN (11)'],
    ['LIST (n MOD 7)', 'IN (4)'],
  ] as const) {
    it(`by ${key} get rows that they take`, async () => {
      await expectOutcomes(await divided(key, values), ANY);
    });
  }
});
