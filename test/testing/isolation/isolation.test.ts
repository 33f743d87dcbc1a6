import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import { withCallContext } from '../../../src/testing/isolation/call-context';
import { describeDatabases } from '../../support/databases';
import { failure, isolated, Note, textsIn } from './support';

describeDatabases('isolation', { entities: [Note] }, (database) => {
  let early: ReturnType<DataSource['createQueryRunner']>;
  before(async () => {
    early = database.dataSource.createQueryRunner();
    await early.query('SELECT 1');
  });
  after(() => early.release());
  const { context, add, holds } = isolated(database);
  const oneConnection = database.dialect === 'sqlite';

  it('holds repositories, raw queries, and a runner that was connected before it began', async () => {
    await context.app.getRepository(Note).save({ text: 'a' });
    await context.app.query("INSERT INTO note (text) VALUES ('b')");
    await add('c', early.manager);
    await holds('a', 'b', 'c');
  });

  it('commits and rolls back nested transactions', async () => {
    await context.app.transaction('SERIALIZABLE', async (outer) => {
      await add('outer', outer);
      await outer.transaction((inner) => add('kept', inner));
      await failure(outer.transaction((inner) => add('undone', inner).then(() => add('state', inner))));
    });
    await failure(context.app.transaction((manager) => add('gone', manager).then(() => expect.fail())));
    await holds('outer', 'kept');
  });

  it('keeps concurrent transactions apart', async () => {
    const work = (index: number) =>
      context.app.transaction(async (manager) => {
        const { id } = await add(`t${index}`, manager);
        await sleep(2);
        if (index % 2) throw new Error('undo');
        return id;
      });
    const results = await Promise.allSettled([work(1), work(2), add('lone'), work(3), work(4)]);
    await holds('t2', 't4', 'lone');
    const { id } = await context.app.manager.findOneByOrFail(Note, { text: 't2' });
    expect(results[1]).to.deep.equal({ status: 'fulfilled', value: id });
  });

  it('loses no update between transactions that read, wait and write', async () => {
    const like = async () => {
      const runner = context.app.createQueryRunner();
      await runner.startTransaction();
      const note = await runner.manager.findOneByOrFail(Note, { text: 'state' });
      await sleep(5);
      await runner.manager.update(Note, note.id, { likes: note.likes + 1 });
      await runner.commitTransaction();
      await runner.release();
    };
    await Promise.all([like(), like(), like()]);
    expect(await context.app.manager.countBy(Note, { likes: 3 })).to.equal(1);
  });

  it('treats a write beside a transaction as the database would when that is rolled back', async () => {
    await failure(
      context.app.transaction(async (manager) => {
        await add('inside', manager);
        await add('beside');
        throw new Error('undo');
      }),
    );
    await holds(...(oneConnection ? [] : ['beside']));
  });

  it('lets transactions that wait for each other finish', async () => {
    let open = () => {};
    const gate = new Promise<void>((resolve) => (open = resolve));
    await Promise.all([
      context.app.transaction((manager) => add('first', manager).then(() => gate)),
      context.app.transaction((manager) => add('second', manager)).then(open),
    ]);
    await holds('first', 'second');
  });

  it('acts out transactions written in SQL', async () => {
    for (const sql of ['begin;', "INSERT INTO note (text) VALUES ('a')", '/* done */ COMMIT', 'BEGIN'])
      await context.app.query(sql);
    for (const sql of ["INSERT INTO note (text) VALUES ('b')", 'ROLLBACK']) await context.app.query(sql);
    expect(await failure(context.app.query('BEGIN; DELETE FROM note; COMMIT'))).to.include("mode: 'commit'");
    await holds('a');
  });

  it('commits nothing for other spellings, or for what follows a rollback in a script', async () => {
    await context.app.query("INSERT INTO note (text) VALUES ('a; ROLLBACK')");
    for (const sql of ['; COMMIT', 'COMMIT; -- done', 'COMMIT /* ; */;;']) await context.app.query(sql);
    const script = "SELECT 1 /* it's */; ROLLBACK; DELETE FROM note WHERE text <> ''";
    expect(await failure(context.app.query(script))).to.include("mode: 'commit'");
    await holds('a; ROLLBACK');
  });

  it('goes on after a statement that fails', async () => {
    await context.app.manager.insert(Note, { text: 'a' });
    await failure(context.app.manager.insert(Note, { text: 'a' }));
    await failure(context.app.query('SELECT nothing FROM nowhere'));
    await Promise.allSettled(['b', 'a', 'c'].map((text) => context.app.manager.insert(Note, { text })));
    await holds('a', 'b', 'c');
  });

  it('undoes a transaction that was left open', async () => {
    const runner = context.app.createQueryRunner();
    await runner.startTransaction();
    await add('open', runner.manager);
    await context.sandbox.reset();
    await add('next');
    await holds('next');
  });

  it('undoes clear()', async () => {
    await context.app.manager.clear(Note);
    expect(await textsIn(context.app)).to.deep.equal([]);
  });

  it('refuses the work of a test that has ended, in the sandbox and after it', async () => {
    const attempt = { title: 'slow', ended: false };
    const stray = (wait: number) => withCallContext({ attempt }, () => sleep(wait).then(() => add('stray')));
    const [soon, late] = [failure(stray(1)), failure(stray(200))];
    attempt.ended = true;
    expect(await soon).to.include('The test "slow" has ended');
    await holds();
    await context.isolation.leave();
    expect(await late).to.include('The test "slow" has ended');
  });

  it('lets a write that nobody awaited finish', async () => {
    const unawaited = add('late');
    await context.sandbox.drain(120_000);
    await context.sandbox.reset();
    expect(await unawaited).to.have.property('id');
    await holds();
  });

  it('serves a subscriber that queries in the middle of a query', async () => {
    const subscriber = {
      beforeQuery: ({ query }: { query: string }) => (query === 'SELECT 7' ? add('heard') : undefined),
    };
    context.app.subscribers.push(subscriber);
    await context.app.query('SELECT 7').finally(() => context.app.subscribers.pop());
    await holds('heard');
  });

  it('keeps the state between blocks, until other code needs the database', async () => {
    context.isolation.leaveWhenIdle();
    expect(await context.isolation.enter()).to.equal(context.sandbox);
    context.isolation.leaveWhenIdle();
    expect(await textsIn(context.app)).to.deep.equal(['real']);
  });
});

describeDatabases(
  'isolation on a server',
  { entities: [Note], dialects: ['postgres', 'mysql'] },
  (database) => {
    const { context, add, holds } = isolated(database);

    it('interleaves two runners, and rolls back the older alone', async () => {
      const [older, newer] = [context.app.createQueryRunner(), context.app.createQueryRunner()];
      await older.startTransaction('REPEATABLE READ');
      await newer.startTransaction();
      await add('older', older.manager);
      await add('newer', newer.manager);
      await older.rollbackTransaction();
      await newer.commitTransaction();
      await older.release();
      await holds('newer');
      expect(await failure(older.query('SELECT 1'))).to.include('already released');
    });

    it('stops a statement that outlives its test', async () => {
      const sql = database.dialect === 'postgres' ? 'SELECT pg_sleep(600)' : 'SELECT SLEEP(600)';
      const slow = Promise.allSettled([context.app.query(sql)]);
      await context.sandbox.drain();
      expect(await context.sandbox.reset()).to.equal(true);
      await slow;
    });
  },
);

describeDatabases('isolation', { entities: [Note], dialects: ['postgres'] }, (database) => {
  before(() =>
    database.dataSource.query('CREATE TABLE pin (note int REFERENCES note DEFERRABLE INITIALLY DEFERRED)'),
  );
  const { context, add, holds } = isolated(database);

  it("aborts the application's own transaction, and nothing else, when a statement in it fails", async () => {
    await context.app.transaction(async (manager) => {
      await add('lost', manager);
      await failure(add('state', manager));
      expect(await failure(manager.find(Note))).to.include('current transaction is aborted');
      await add('logged');
    });
    await holds('logged');
  });

  it('checks deferred constraints on commit', async () => {
    const pin = 'INSERT INTO pin VALUES (999)';
    expect(await failure(context.app.transaction((manager) => manager.query(pin)))).to.include('foreign key');
    expect(await failure(context.app.query(pin))).to.include('foreign key');
    await context.app.transaction(async (manager) => {
      await manager.query(pin);
      await manager.query("INSERT INTO note (id, text) VALUES (999, 'pinned')");
    });
    await holds('pinned');
  });

  it('commits nothing for a COMMIT inside a script', async () => {
    expect(await failure(context.app.query('DELETE FROM note; COMMIT'))).to.include("mode: 'commit'");
    await holds();
  });
});

describeDatabases('isolation', { entities: [Note], dialects: ['mysql'] }, (database) => {
  before(() => database.dataSource.query('CREATE PROCEDURE finish() COMMIT'));
  const { context, add, holds } = isolated(database);

  for (const sql of ['CREATE TABLE other (id int)', 'LOCK TABLES note WRITE', 'CALL finish()']) {
    it(`refuses ${sql}`, async () => {
      await add('a');
      expect(await failure(context.app.query(sql))).to.include("mode: 'commit'");
      await holds('a');
    });
  }
});

describeDatabases('isolation', { entities: [Note], dialects: ['sqlite'] }, (database) => {
  const { context, add } = isolated(database);

  it('leaves the file as it is', async () => {
    const { location, database: file } = context.app.options as { location?: string; database: string };
    const before = readFileSync(location ?? file);
    await context.app.transaction((manager) => add('a', manager));
    expect(readFileSync(location ?? file).equals(before)).to.equal(true);
  });

  it('refuses more work once a statement has ended the transaction', async () => {
    await failure(context.app.query("INSERT OR ROLLBACK INTO note (text) VALUES ('state')"));
    expect(await failure(add('after'))).to.include("mode: 'commit'");
  });
});
