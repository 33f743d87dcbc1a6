import { expect } from 'chai';
import { EntitySchema } from 'typeorm';
import { evaluatorOf } from '../../src/model/evaluate/expression';
import type { Mode } from '../../src/model/mode';
import { tableOf } from '../../src/model/schema';
import { readEntities } from '../../src/read/entities';
import { readCondition, tableScope } from '../../src/read/sql';
import { describeDatabases } from '../support/databases';
import { eachPath } from '../read/scenarios/each-path';
import { outcomesOf } from './support';

const Share = new EntitySchema<{ id: number; a: number; b: number; price: string }>({
  name: 'share',
  columns: {
    id: { type: 'int', primary: true },
    a: { type: 'int' },
    b: { type: 'int' },
    price: { type: 'decimal', precision: 8, scale: 2 },
  },
});

const COMPARISONS = [
  '1/3*3 = 1',
  '2/3*3 < 2',
  '1/3 = 0.3333',
  '-2/3 = -0.6667',
  '1/3 = 0.333333333',
  '1/3 + 1/3 + 1/3 >= 1',
  '1/100000 > 0',
  '1/4*4 = 1',
  '1.5/7*7 = 1.5',
  '1/3*3000000000 = 999999999',
  '1.123456/7*7000000000000 > 1123455999999.99',
  '0.1/0.3*3000000000000 > 999999999999.9',
  '1/3/7*21 = 1',
  'COALESCE(1/3, 0) = 0.3333',
];

describeDatabases('a quotient', { entities: [Share], dialects: ['mysql', 'postgres'] }, (database) => {
  const { dialect } = database;
  const three = dialect === 'mysql' ? '3' : '3.0';
  const ask = async (sql: string) => (await database.dataSource.query(`SELECT ${sql} AS answer`))[0].answer;
  const isMariadb = async () => /mariadb/i.test(await ask('version()'));

  it('keeps the digits that the database keeps', async () => {
    const entities = await readEntities(database.dataSource);
    const scope = tableScope(tableOf(entities.schema, 'share'), entities.dialect);
    const truthOf = (sql: string, mode: Mode) =>
      evaluatorOf(readCondition(sql, scope))({
        rows: new Map(),
        inputs: new Map(),
        reading: { now: 0n, dialect: entities.dialect, mode },
      }) === 1n;
    const examples: [string, Mode][] =
      dialect === 'mysql'
        ? COMPARISONS.flatMap((sql): [string, Mode][] => [
            [sql, 'strict'],
            [sql, 'loose'],
          ])
        : [
            ['1/3.0*3 = 1', 'strict'],
            ['2/3.0*3 > 2', 'strict'],
            ['1/7.0*7 < 1', 'strict'],
            ['10/7.0*7 > 10', 'loose'],
            ['1/4.0*4 = 1', 'loose'],
          ];
    for (const [sql, mode] of examples)
      expect(truthOf(sql, mode), sql).to.equal(Number(await ask(sql)) === 1);
  });

  it('gets a state that is right, and no proof that leans on exact division', async () => {
    const outcomes = await outcomesOf(database, 'share', {
      'comes back': `a / ${three} * 3 = a AND a BETWEEN 1 AND 4`,
      'does not come back': `a / ${three} * 3 <> a AND a BETWEEN 0 AND 4`,
      one: `a / ${three} * 3 = 1`,
      'not one': `a = 1 AND a / ${three} * 3 <> 1`,
      'exact ratio': 'price / b = 2.25 AND b > 6',
      'never, by a column': 'price / b > 5 AND price / b < 3',
    });
    expect(outcomes).to.deep.equal({
      'comes back': 'solved',
      // MariaDB rounds the product before it compares, so there it comes back, but that is not proved.
      ...((await isMariadb())
        ? { 'does not come back': 'open', one: 'solved', 'not one': 'dead' }
        : { 'does not come back': 'solved', one: 'dead', 'not one': 'solved' }),
      'exact ratio': 'solved',
      'never, by a column': 'dead',
    });
  });

  it('is exact where the application computes it', () =>
    eachPath(
      database,
      class {
        n = 0;
      },
      ({ input, guard }) => {
        guard(input.n, 1);
        guard(input.n.dividedBy(3).times(3), 1);
      },
      ({ input }) => expect(input.n).to.equal(1),
    ));
});
