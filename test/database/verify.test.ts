import { expect } from 'chai';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { Disagreement } from '../../src/database/disagreement';
import { loadGroup } from '../../src/database/load';
import { rolledBack } from '../../src/database/transaction';
import { searchesOf } from '../../src/model/case';
import type { PlainInputs } from '../../src/model/plan';
import type { Suite } from '../../src/read/suite';
import { describeDatabases } from '../support/databases';
import { counting, failureOf, groupOf, suiteOf } from './support';

@Entity()
class Item {
  @PrimaryColumn('int') id!: number;
  @Column() name!: string;
  @Column('int', { nullable: true }) stock!: number | null;
  @Column('decimal', { precision: 8, scale: 2 }) price!: string;
  @Column() sold!: boolean;
  @Column('simple-enum', { enum: ['new', 'used'] }) state!: string;
  @Column('date') due!: string;
  @Column() seen!: Date;
}

const item = [
  [1, "o'brien 100%", -7, '2.50', true, 'new', '2024-02-29', '2024-03-01T12:00:00.000Z'],
  [2, 'wow! :text ?', 0, '10.00', false, 'used', 'now-3d', 'now-2h'],
  [3, 'plain', null, '0.25', false, 'used', 'now+2d', 'now+1h'],
].map(([id, name, stock, price, sold, state, due, seen]) => ({
  id,
  name,
  stock,
  price,
  sold,
  state,
  due,
  seen,
})) as PlainInputs[];

const INPUTS = {
  text: { type: 'string' },
  none: { type: 'int', nullable: true },
  noText: { type: 'string', nullable: true },
  big: { type: 'int' },
  moment: { type: 'timestamp' },
};
const VALUES = {
  text: "o'brien 100%",
  none: null,
  noText: null,
  big: 2_000_000_000,
  moment: '2024-03-01T12:00:00.000Z',
};

const HITS: [condition: string, hits: number][] = [
  ['name = :text', 1],
  [`name IN ('plain', 'wow! :text ?')`, 2],
  [`name LIKE 'wow!%'`, 1],
  [`name LIKE '%0#%' ESCAPE '#'`, 1],
  [`UPPER(name) = 'PLAIN' AND LENGTH(name) = 5`, 1],
  ['NOT (stock < 0)', 1],
  ['stock IS NULL OR stock = :none', 1],
  [':noText IS NULL AND :none + :none IS NULL', 3],
  ['COALESCE(stock, :none, 5) = 5', 1],
  ['stock % 4 = -3 AND stock - -1 = -6', 1],
  ['price * 2 = 5 OR price / 2.0 = 0.125', 2],
  ['price BETWEEN 0.25 AND 2.5', 2],
  ['sold = TRUE', 1],
  [`state = 'used' AND NOT sold`, 2],
  [`due = '2024-02-29'`, 1],
  ['due > CURRENT_DATE', 1],
  ['seen = :moment', 1],
  ['seen < CURRENT_TIMESTAMP', 2],
  [`id IN (${Array.from({ length: 1500 }, (_, at) => 2 * at + 1).join(', ')})`, 2],
];

describeDatabases('verifying a group', { entities: [Item] }, (database) => {
  const load = (suite: Suite) =>
    rolledBack(database.dataSource, (runner) =>
      loadGroup(runner, suite, groupOf({ item }, { probe: VALUES })),
    );
  const searching = (search: string, count: string) =>
    suiteOf(database.dataSource, { cases: [counting('probe', search, count, INPUTS)] });

  /** A count that is wrong on purpose makes the message say what the database found. */
  async function hitsOf(search: string) {
    const { message } = await failureOf(load(await searching(search, '= 99')));
    return Number(/the database counts (\d+)/.exec(message)?.[1] ?? expect.fail(message));
  }

  for (const [condition, hits] of HITS) {
    it(`counts ${hits} where ${condition.slice(0, 60)}`, async () => {
      expect(await hitsOf(`SELECT * FROM item WHERE ${condition}`)).to.equal(hits);
    });
  }

  it('counts joined rows', async () => {
    expect(await hitsOf('SELECT * FROM item a JOIN item b ON a.id < b.id')).to.equal(3);
    expect(await hitsOf('SELECT * FROM item a LEFT JOIN item b ON a.id < b.id WHERE b.id IS NULL')).to.equal(
      1,
    );
    await load(await searching('SELECT * FROM item a JOIN item b ON a.id <= b.id', '> 5'));
  });

  it('gives the case, the SQL and both counts', async () => {
    const error = await failureOf(load(await searching('SELECT * FROM item WHERE name = :text', '>= 2')));
    expect(error).to.be.instanceOf(Disagreement);
    expect(error.message).to.match(
      /model\.json.*Case "probe" needs a count >= 2 for .*, and the database counts 1\./,
    );
    expect(error.message).to.match(/SELECT COUNT.* -- \["o'brien 100%"\]/);
  });

  it("takes a probe's word over its own SQL", async () => {
    const suite = await searching('SELECT * FROM item', '= 3');
    const probe = async (manager: typeof database.dataSource.manager) => ({
      count: await manager.countBy(Item, { sold: true }),
      sql: 'its own SQL',
    });
    const probes = new Map(searchesOf(suite.model.cases[0]!.steps).map((search) => [search, probe]));
    expect((await failureOf(load({ ...suite, probes }))).message).to.contain('counts 1.\n  its own SQL');
  });

  for (const [holds, fails] of [
    [':big * :big > :big', ':big * 2 < 0'],
    [':none IS NULL', ':none = :none'],
    [`:text != 'other'`, `:text = 'other'`],
    [`:moment > '2024-03-01 11:59:59'`, ':moment > CURRENT_TIMESTAMP'],
  ]) {
    it(`passes the guard ${holds} and fails ${fails}`, async () => {
      const guarded = (guard?: string) =>
        suiteOf(database.dataSource, { cases: [{ name: 'probe', inputs: INPUTS, steps: [{ guard }] }] });
      await load(await guarded(holds));
      expect((await failureOf(load(await guarded(fails)))).message).to.contain('which does not hold');
    });
  }
});
