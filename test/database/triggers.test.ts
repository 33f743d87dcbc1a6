import { expect } from 'chai';
import { EntitySchema, type DataSource } from 'typeorm';
import { commitGroup } from '../../src/database/seed';
import { replaceAnyState } from '../../src/database/state';
import { rolledBack } from '../../src/database/transaction';
import { commitStore } from '../../src/testing/commit-store';
import { describeDatabases } from '../support/databases';
import { raiseSql, triggerSql, useRoles } from './side-effects';
import { counting, failureOf, groupOf, runAll, suiteOf } from './support';

const id = { type: 'int', primary: true, generated: true } as const;
const topic = {
  type: 'many-to-one',
  target: 'topic',
  joinColumn: { name: 'topic_id' },
  nullable: false,
} as const;
const FORUM = [
  new EntitySchema<object>({
    name: 'topic',
    columns: { id, replies: { type: 'int', default: 0 }, views: { type: 'int', default: 0 } },
  }),
  new EntitySchema<object>({ name: 'reply', columns: { id, score: { type: 'int' } }, relations: { topic } }),
  new EntitySchema<object>({ name: 'visit', columns: { id, seen: { type: Date, nullable: true } } }),
];

const MODEL = {
  cases: [
    counting('counted', 'SELECT * FROM topic WHERE replies = 7', '= 1'),
    counting('scored', 'SELECT * FROM reply WHERE score = 5', '= 2'),
    counting('short', 'SELECT * FROM reply', '< 3'),
  ],
};
const ROWS = {
  topic: [{ id: 1, replies: 7, views: 0 }],
  reply: [1, 2].map((key) => ({ id: key, score: 5, topic_id: 1 })),
};
const GROUP = groupOf(ROWS, { counted: {}, scored: {}, short: {} });

describeDatabases('triggers', { entities: FORUM, fresh: true }, (database) => {
  const { dialect } = database;
  const createRole = useRoles(database);
  const run = (...statements: string[]) => runAll(database.dataSource, ...statements);
  const rowsOf = (table: string) => database.dataSource.query(`SELECT * FROM ${table} ORDER BY 1`);
  const trigger = (name: string, when: string, body: string, deferred?: boolean) =>
    run(...triggerSql(dialect, name, when, body, deferred));
  const seed = async (group = GROUP, source = database.dataSource) =>
    commitGroup(await suiteOf(source, MODEL), group);

  /** A connection that cannot turn triggers off, where the database has such. */
  async function withoutToggles(): Promise<DataSource> {
    if (dialect !== 'postgres') return database.dataSource;
    const grants = ['ALL ON ALL TABLES IN SCHEMA public', 'ALL ON ALL SEQUENCES IN SCHEMA public'];
    return (await createRole(grants)).open(FORUM);
  }

  const stamp = (event: string) =>
    dialect === 'sqlite'
      ? trigger(`stamp_${event}`, `AFTER ${event} ON reply`, 'UPDATE reply SET score = 0 WHERE id = NEW.id')
      : trigger(
          `stamp_${event}`,
          `BEFORE ${event} ON reply`,
          `${dialect === 'mysql' ? 'SET' : ''} NEW.score := 0`,
        );

  for (const deferred of dialect === 'postgres' ? [false, true] : [false]) {
    it(`puts back a count that a case reads, and keeps the others${deferred ? ', if deferred' : ''}`, async () => {
      await trigger(
        'bump',
        'AFTER INSERT ON reply',
        'UPDATE topic SET replies = replies + 1, views = views + 1',
        deferred,
      );
      const source = await withoutToggles();
      for (const _ of [1, 2]) {
        await seed(GROUP, source);
        expect(await rowsOf('topic')).to.deep.equal([{ id: 1, replies: 7, views: 2 }]);
      }
    });
  }

  it('takes out added rows that are in the way of planned ones', async () => {
    await trigger(
      'greet',
      'AFTER INSERT ON topic',
      'INSERT INTO reply (id, score, topic_id) VALUES (1, 0, NEW.id), (9, 0, NEW.id)',
    );
    await seed(GROUP, await withoutToggles());
    expect(await rowsOf('reply')).to.deep.equal(ROWS.reply);
  });

  it('keeps added rows that no case minds, and deletes them with the state', async () => {
    await trigger('greet', 'AFTER INSERT ON topic', 'INSERT INTO reply (score, topic_id) VALUES (0, NEW.id)');
    for (const _ of [1, 2]) await seed(groupOf({ topic: ROWS.topic }, { counted: {}, short: {} }));
    expect(await rowsOf('reply')).to.have.length(1);
  });

  it('puts back a stamped cell', async () => {
    await stamp('INSERT');
    await seed(GROUP, await withoutToggles());
    expect(await rowsOf('reply')).to.deep.equal(ROWS.reply);
  });

  const refuse = (name: string, test: string, more = '') =>
    trigger(
      name,
      'AFTER INSERT ON reply',
      (dialect === 'sqlite'
        ? `${raiseSql(dialect)} WHERE ${test}`
        : `IF ${test} THEN ${raiseSql(dialect)}; END IF`) + more,
    );

  it('writes no row that a trigger forbids', async () => {
    await refuse('no_fives', 'NEW.score = 5');
    expect((await failureOf(seed())).message)
      .to.contain('not allowed')
      .and.contain('no_fives');
    expect(await rowsOf('reply')).to.deep.equal([]);
  });

  if (dialect === 'sqlite') {
    it('deletes past a trigger that would end the transaction', async () => {
      await trigger('append_only', 'BEFORE DELETE ON reply', `SELECT RAISE(ROLLBACK, 'not allowed')`);
      for (const _ of [1, 2]) await seed();
      expect(await rowsOf('reply')).to.deep.equal(ROWS.reply);
    });
  }

  if (dialect !== 'mysql') {
    it('turns off a trigger that enforces a rule, once it has accepted the rows', async () => {
      await run('CREATE TABLE stock (amount int)', 'INSERT INTO stock VALUES (10)');
      await refuse('take', 'NEW.score < 0', '; UPDATE stock SET amount = amount - 1');
      await seed();
      expect(await rowsOf('stock')).to.deep.equal([{ amount: 10 }]);
    });

    it('turns off a trigger that stamps every write, and on again', async () => {
      for (const event of ['INSERT', 'UPDATE']) await stamp(event);
      await seed();
      await run('UPDATE reply SET score = 8 WHERE id = 2');
      expect(await rowsOf('reply')).to.deep.equal([ROWS.reply[0], { ...ROWS.reply[1], score: 0 }]);
    });

    it('deletes past a trigger that forbids it, and leaves the others on', async () => {
      await trigger('append_only', 'BEFORE DELETE ON reply', raiseSql(dialect));
      await trigger('bump', 'AFTER INSERT ON reply', 'UPDATE topic SET views = views + 1');
      for (const _ of [1, 2]) await seed();
      expect(await rowsOf('topic')).to.deep.equal([{ id: 1, replies: 7, views: 2 }]);
      expect((await failureOf(run('DELETE FROM reply'))).message).to.contain('not allowed');
    });
  }

  if (dialect === 'postgres') {
    it('deletes past a rule that turns a delete into an update', async () => {
      await run(
        'CREATE RULE soft AS ON DELETE TO reply DO INSTEAD UPDATE reply SET score = -1 WHERE id = OLD.id',
      );
      for (const _ of [1, 2]) await seed();
      expect(await rowsOf('reply')).to.deep.equal(ROWS.reply);
    });

    it("keeps a deferred trigger from another's row, and leaves it deferred", async () => {
      await run('CREATE TABLE stock (amount int)', 'INSERT INTO stock VALUES (10)');
      await trigger('take', 'AFTER INSERT ON reply', 'UPDATE stock SET amount = amount - 1', true);
      await seed();
      const suite = await suiteOf(database.dataSource, MODEL);
      await rolledBack(database.dataSource, async (runner) => {
        await replaceAnyState(runner, suite, GROUP, {});
        await runner.query('INSERT INTO reply (score, topic_id) VALUES (1, 1)');
        expect(await runner.query('SELECT * FROM stock')).to.deep.equal([{ amount: 8 }]);
      });
      expect(await rowsOf('stock')).to.deep.equal([{ amount: 10 }]);
    });
  }

  it('takes out the rows that triggers add while it puts a cell back', async () => {
    await trigger('bump', 'AFTER INSERT ON reply', 'UPDATE topic SET replies = replies + 1');
    await trigger('audit', 'AFTER UPDATE ON topic', 'INSERT INTO visit (seen) VALUES (NULL)');
    const suite = await suiteOf(await withoutToggles(), {
      cases: [...MODEL.cases, counting('unvisited', 'SELECT * FROM visit', '= 0')],
    });
    await commitGroup(suite, groupOf(ROWS, { counted: {}, unvisited: {} }));
    expect(await rowsOf('visit')).to.deep.equal([]);
    expect(await rowsOf('topic')).to.deep.equal(ROWS.topic);
  });

  it('deletes the history that its own deletes write, if that refers to a row that goes', async () => {
    await run('CREATE TABLE history (topic int, FOREIGN KEY (topic) REFERENCES topic (id))');
    await trigger('record', 'AFTER DELETE ON reply', 'INSERT INTO history VALUES (OLD.topic_id)');
    const source = await withoutToggles();
    for (const group of [GROUP, groupOf({})]) await seed(group, source);
    expect([await rowsOf('topic'), await rowsOf('history')]).to.deep.equal([[], []]);
  });

  it('leaves no row dangling where a trigger deletes the parent that it made', async () => {
    await run(
      'CREATE TABLE wallet (id int PRIMARY KEY)',
      'CREATE TABLE deposit (wallet int, FOREIGN KEY (wallet) REFERENCES wallet (id))',
    );
    await trigger('opens', 'AFTER INSERT ON topic', 'INSERT INTO wallet VALUES (NEW.id)');
    await trigger('closes', 'AFTER DELETE ON topic', 'DELETE FROM wallet WHERE id = OLD.id');
    await seed();
    await run('INSERT INTO deposit VALUES (1)');
    if (dialect === 'mysql')
      expect((await failureOf(seed(groupOf({})))).message).to.contain('closes on topic');
    else await seed(groupOf({}));
    expect([await rowsOf('wallet'), await rowsOf('deposit')]).to.deep.equal([[{ id: 1 }], [{ wallet: 1 }]]);
  });

  it("keeps a trigger from another's row when commit mode updates its state, as for a hook's clock", async () => {
    await run('CREATE TABLE stock (amount int)', 'INSERT INTO stock VALUES (10)');
    await trigger('take', 'AFTER UPDATE ON reply', 'UPDATE stock SET amount = amount - 1');
    const suite = await suiteOf(database.dataSource, MODEL);
    const store = commitStore(database.dataSource, {});
    await store.load(suite, () => Promise.resolve(GROUP));
    const update = (sql: string) => store.update(suite, (runner) => runner.query(sql));
    await run('INSERT INTO topic (views) VALUES (3)');
    await update('UPDATE topic SET views = 9');
    const scoring = update('UPDATE reply SET score = 6');
    if (dialect === 'mysql') expect((await failureOf(scoring)).message).to.match(/stock[^]*take on reply/);
    else await scoring;
    expect(
      [await rowsOf('topic WHERE views = 9'), await rowsOf('reply WHERE score = 6')].map(
        ({ length }) => length,
      ),
    ).to.deep.equal([2, dialect === 'mysql' ? 0 : 2]);
    await store.close();
    expect(await rowsOf('stock')).to.deep.equal([{ amount: 10 }]);
  });

  if (dialect !== 'sqlite') {
    it('names a trigger that forbids deleting, if it cannot be turned off', async () => {
      await trigger('append_only', 'BEFORE DELETE ON reply', raiseSql(dialect));
      const source = await withoutToggles();
      await seed(GROUP, source);
      const { message } = await failureOf(seed(GROUP, source));
      expect(message).to.contain('not allowed').and.contain('append_only on reply');
    });

    it('names a trigger that no update gets past, and still gives tests the state for their other cases', async () => {
      for (const event of ['INSERT', 'UPDATE']) await stamp(event);
      const source = await withoutToggles();
      await trigger('bump', 'AFTER INSERT ON reply', 'UPDATE topic SET replies = replies + 1');
      expect((await failureOf(seed(GROUP, source))).message).to.match(
        /Case "scored"[^]*stamp_update on reply/i,
      );
      const suite = await suiteOf(source, MODEL);
      await rolledBack(source, async (runner) => {
        await replaceAnyState(runner, suite, GROUP, { verify: false });
        expect(await runner.query('SELECT replies FROM topic')).to.deep.equal([{ replies: 7 }]);
      });
    });
  }

  if (dialect === 'mysql') {
    it('gives a planned time to a column that every write stamps, and leaves the clock running', async () => {
      for (const event of ['INSERT', 'UPDATE'])
        await trigger(`stamp_${event}`, `BEFORE ${event} ON visit`, 'SET NEW.seen = NOW()');
      const suite = await suiteOf(database.dataSource, {
        cases: [counting('old', "SELECT * FROM visit WHERE seen < '2021-01-01'", '= 2')],
      });
      const visit = [1, 2].map((key) => ({ id: key, seen: `2020-06-0${key}T12:00:00.000Z` }));
      await rolledBack(database.dataSource, async (runner) => {
        await replaceAnyState(runner, suite, groupOf({ visit }, { old: {} }), {});
        await runner.query('UPDATE visit SET seen = NULL WHERE id = 2');
        const seen = "SELECT IF(YEAR(seen) > 2020, 'now', CONCAT(seen)) AS seen FROM visit ORDER BY id";
        expect(await runner.query(seen)).to.deep.equal([{ seen: '2020-06-01 12:00:00' }, { seen: 'now' }]);
      });
    });

    it('writes nothing that would lead to a table without transactions', async () => {
      await run(
        'CREATE TABLE hits (total int) ENGINE = MyISAM',
        'INSERT INTO hits VALUES (0)',
        'CREATE VIEW totals AS SELECT * FROM hits',
        'CREATE PROCEDURE tick() UPDATE /* all */ totals SET total = total + 1',
      );
      await trigger('counter', 'AFTER INSERT ON reply', 'CALL tick()');
      const suite = await suiteOf(database.dataSource, MODEL);
      const forTests = () =>
        rolledBack(database.dataSource, (runner) => replaceAnyState(runner, suite, GROUP, { verify: false }));
      for (const write of [forTests, () => commitGroup(suite, GROUP, { reset: true })])
        expect((await failureOf(write())).message).to.contain(
          'trigger counter on reply writes to hits, which has no transactions',
        );
      await seed(groupOf({ topic: ROWS.topic }));
      expect(await rowsOf('hits')).to.deep.equal([{ total: 0 }]);
    });
  }
});
