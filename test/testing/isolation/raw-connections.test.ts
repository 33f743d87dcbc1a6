import { once } from 'node:events';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { dialectOf } from '../../../src/dialects';
import { Isolation } from '../../../src/testing/isolation/isolation';
import { describeDatabases } from '../../support/databases';
import { failure, isolated, Note, textsIn } from './support';

/** An object of pg, mysql2 or an SQLite driver, which share no type. */
// oxlint-disable-next-line typescript/no-explicit-any
type Raw = any;

const insert = (text: string) => `INSERT INTO note (text) VALUES ('${text}')`;

describeDatabases(
  "the driver's own connections",
  { entities: [Note], dialects: ['postgres', 'mysql'] },
  (database) => {
    const isPostgres = database.dialect === 'postgres';
    const promising = (raw: Raw) => (isPostgres ? raw : raw.promise());
    const poolOf = ({ driver }: { driver: Raw }) => promising(driver.master ?? driver.pool);
    const take = (pool: Raw) => (isPostgres ? pool.connect() : pool.getConnection());
    let early: Raw;
    before(async () => (early = await take(poolOf(database.dataSource))));
    after(() => early.release());
    const { context, add, holds } = isolated(database);

    it("puts the queries of a runner's connection in that runner's transaction", async () => {
      const runner = context.app.createQueryRunner();
      const raw = promising(await runner.connect());
      await runner.startTransaction();
      await raw.query(insert('undone'));
      await runner.rollbackTransaction();
      for (const sql of ['BEGIN', insert('a'), 'COMMIT', 'ROLLBACK', insert('b')]) await raw.query(sql);
      await failure(raw.query(insert('a')));
      expect(await failure(raw.query('ROLLBACK; DELETE FROM note'))).to.include("mode: 'commit'");
      raw.release();
      await holds('a', 'b');
    });

    it('holds the pool, and connections that were taken from it before or during the test', async () => {
      const pool = poolOf(context.app);
      await Promise.all(['a', 'b', 'c'].map((text) => pool.query(insert(text))));
      await failure(pool.query(insert('a')));
      const taken = await take(pool);
      for (const sql of ['BEGIN', insert('undone'), 'ROLLBACK', insert('d')]) await taken.query(sql);
      taken.release();
      await early.query(`INSERT INTO note (text) VALUES (${isPostgres ? '$1' : '?'})`, ['e']);
      await holds('a', 'b', 'c', 'd', 'e');
      const answer = await pool.query("SELECT text FROM note WHERE text = 'state'");
      expect(answer.rows ?? answer[0]).to.deep.equal([{ text: 'state' }]);
    });

    it('gives the pool its database back when the tests are over', async () => {
      context.isolation.leaveWhenIdle();
      const answer = await poolOf(context.app).query('SELECT text FROM note');
      expect(answer.rows ?? answer[0]).to.deep.equal([{ text: 'real' }]);
    });

    it('lets code query while it reads a stream', async () => {
      const stream = await context.app.createQueryBuilder(Note, 'n').select('n.text', 'text').stream();
      for await (const { text } of stream) await add(`${text} again`);
      await holds('state again');
      const broken = await context.app.createQueryRunner().stream('SELECT nothing');
      expect(await failure(once(broken.resume(), 'end'))).to.include('nothing');
    });

    it('holds replicas', async () => {
      await context.isolation.leave();
      const { url } = database.scratch.options as { url: string };
      const replication = { master: { url }, slaves: [{ url }] };
      const app = await database.scratch.open({
        entities: [Note],
        url: undefined,
        replication,
        synchronize: false,
      });
      const isolation = new Isolation(app, dialectOf(app));
      await isolation.enter();
      await app.createQueryRunner('slave').query(insert('a'));
      const taken = await app.driver.obtainSlaveConnection();
      const raw = isPostgres ? taken[0] : taken;
      await promising(raw).query(insert('b'));
      raw.release();
      expect(await textsIn(app)).to.deep.equal(['a', 'b', 'real']);
      await isolation.leave();
      expect(await textsIn(app)).to.deep.equal(['real']);
    });

    if (isPostgres) {
      it('holds a query object that drives the protocol itself', async () => {
        const { Query } = require('pg');
        const raw = await context.app.createQueryRunner().connect();
        await once(raw.query(new Query(insert('a'))), 'end');
        expect(await failure(once(raw.query(new Query(insert('a'))), 'end'))).to.include('duplicate');
        expect(await failure(once(raw.query(new Query('COMMIT')), 'end'))).to.include("mode: 'commit'");
        await holds('a');
      });
    } else {
      it('holds prepared statements and streams, and keeps the session from being reset', async () => {
        const raw = await context.app.createQueryRunner().connect();
        await poolOf(context.app).execute('INSERT INTO note (text) VALUES (?)', ['a']);
        const rows = await raw.query('SELECT text FROM note ORDER BY text').stream().toArray();
        expect(rows).to.deep.equal([{ text: 'a' }, { text: 'state' }]);
        expect(() => raw.changeUser({})).to.throw("mode: 'commit'");
        expect(() => raw.prepare('COMMIT')).to.throw("mode: 'commit'");
      });
    }
  },
);

describeDatabases("the driver's own connection", { entities: [Note], dialects: ['sqlite'] }, (database) => {
  const { context, add, holds, nextTest, value } = isolated(database);
  const exec = async (sql: string) => {
    const { databaseConnection: raw, options } = context.app.driver as Raw;
    await (options.type === 'sqlite' ? promisify(raw.exec.bind(raw))(sql) : raw.exec(sql));
  };

  it('undoes its writes and pragmas, and refuses its transactions', async () => {
    await exec(`${insert('a')}; PRAGMA recursive_triggers = ON`);
    for (const sql of ['COMMIT', 'SELECT 1; END', 'ROLLBACK; DELETE FROM note'])
      expect(await failure(exec(sql))).to.include("mode: 'commit'");
    await holds('a');
    await nextTest();
    expect(await value('PRAGMA recursive_triggers')).to.equal(0);
  });

  it('stops a test whose transaction it has rolled back', async () => {
    await failure(exec("INSERT OR ROLLBACK INTO note (text) VALUES ('state')"));
    await exec('DELETE FROM note').catch(() => undefined);
    await nextTest();
    await failure(exec("INSERT OR ROLLBACK INTO note (text) VALUES ('state')"));
    expect(await failure(add('after'))).to.include("mode: 'commit'");
  });

  it('gives it the real database when the tests are over', async () => {
    context.isolation.leaveWhenIdle();
    await exec('UPDATE note SET likes = 3');
    expect(await value("SELECT likes FROM note WHERE text = 'real'")).to.equal(3);
  });
});
