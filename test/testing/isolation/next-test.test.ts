import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import { dialectOf } from '../../../src/dialects';
import type { DialectName } from '../../../src/model/semantics';
import { Isolation } from '../../../src/testing/isolation/isolation';
import { databaseNameOf, useRoles } from '../../database/side-effects';
import { describeDatabases } from '../../support/databases';
import { failure, isolated, Note, textsIn } from './support';

/** What a test does, and a query whose answer that changes. */
const TRACES: Record<DialectName, readonly (readonly [string, string])[]> = {
  postgres: [
    ["SET app.user_id = '7'", "SELECT current_setting('app.user_id', true)"],
    ["SELECT set_config('timezone', 'Asia/Tokyo', false)", 'SHOW timezone'],
    ['SET ROLE pg_read_all_data', 'SELECT current_user'],
    [
      'SELECT pg_advisory_lock(7)',
      "SELECT count(*) FROM pg_locks l, pg_database d WHERE d.oid = l.database AND datname = current_database() AND locktype = 'advisory'",
    ],
    ['PREPARE mine AS SELECT 1', 'SELECT count(*) FROM pg_prepared_statements'],
    ['CREATE TEMP TABLE mine ()', 'SELECT * FROM mine'],
    ['DECLARE mine CURSOR WITH HOLD FOR SELECT 1', 'SELECT count(*) FROM pg_cursors'],
    ["SELECT nextval('note_id_seq')", 'SELECT lastval()'],
  ],
  mysql: [
    ['SET @mine = 7', 'SELECT @mine'],
    ['SELECT @mine := 7', 'SELECT @mine'],
    ['SELECT 7 INTO @mine', 'SELECT @mine'],
    ['SELECT remember()', 'SELECT @mine'],
    ["SET time_zone = '+09:00'", 'SELECT @@time_zone'],
    ['SET FOREIGN_KEY_CHECKS = 0', 'SELECT @@foreign_key_checks'],
    ['SELECT GET_LOCK(DATABASE(), 0)', 'SELECT IS_FREE_LOCK(DATABASE())'],
    ["PREPARE mine FROM 'SELECT 1'", 'EXECUTE mine'],
    ['CREATE TEMPORARY TABLE mine SELECT text FROM note', 'SELECT * FROM mine'],
    ["INSERT INTO note (text) VALUES ('a')", 'SELECT LAST_INSERT_ID()'],
  ],
  sqlite: [
    ['PRAGMA case_sensitive_like = ON', "SELECT 'a' LIKE 'A'"],
    ['PRAGMA query_only = ON', 'PRAGMA query_only'],
    ['PRAGMA main.cache_size(7)', 'PRAGMA cache_size'],
    ['PRAGMA user_version = 7', 'PRAGMA user_version'],
    ['CREATE TEMP TABLE mine (n)', 'SELECT * FROM mine'],
    ["ATTACH ':memory:' AS mine", 'SELECT count(*) FROM mine.sqlite_master'],
  ],
};

describeDatabases('the next test', { entities: [Note] }, (database) => {
  if (database.dialect === 'mysql')
    before(() =>
      database.dataSource.query(
        'CREATE FUNCTION remember() RETURNS int NO SQL BEGIN SET @mine = 7; RETURN 1; END',
      ),
    );
  const { context, add, holds, nextTest, query, value } = isolated(database);

  for (const [trace, probe] of TRACES[database.dialect]) {
    it(`sees nothing of ${trace}`, async () => {
      const look = () => query(probe).catch((error: Error) => error.message);
      const before = await look();
      await query(trace);
      expect(await look()).not.to.deep.equal(before);
      await nextTest();
      expect(await look()).to.deep.equal(before);
      await query(trace);
      await context.isolation.leave();
      if (!/lastval|LAST_INSERT_ID|pg_cursors/.test(probe)) expect(await look()).to.deep.equal(before);
    });
  }

  it('needs no load after ordinary work', async () => {
    await context.app.transaction('SERIALIZABLE', (manager) => add('a@b := c', manager));
    await context.app.manager.update(Note, { text: 'state' }, { likes: 1 });
    await failure(add('state'));
    expect(await nextTest()).to.equal(true);
  });

  if (database.dialect === 'sqlite') return;

  it('has a new connection if the last one was lost, during its test or after it', async () => {
    const other = await database.scratch.open({ synchronize: false });
    const kill = async () => {
      const isPostgres = database.dialect === 'postgres';
      const id = Number(await value(isPostgres ? 'SELECT pg_backend_pid()' : 'SELECT CONNECTION_ID()'));
      await other.query(isPostgres ? `SELECT pg_terminate_backend(${id}, 60000)` : `KILL ${id}`);
    };
    await kill();
    await failure(add('lost'));
    await nextTest();
    await kill();
    await nextTest();
    await add('a');
    await holds('a');
  });
});

type Entry = Parameters<NonNullable<DataSource['queryResultCache']>['isExpired']>[0];
const shared = new Map<unknown, Entry>();
const provider = () => ({
  connect: async () => undefined,
  disconnect: async () => undefined,
  synchronize: async () => undefined,
  getFromCache: async ({ identifier }: Entry) => shared.get(identifier),
  storeInCache: async (entry: Entry) => void shared.set(entry.identifier, entry),
  isExpired: () => false,
  clear: async () => shared.clear(),
  remove: async () => shared.clear(),
});

describeDatabases(
  'the query cache',
  { entities: [Note], dialects: ['sqlite'], options: { cache: { provider } } },
  (database) => {
    const cached = async () =>
      (await database.dataSource.manager.find(Note, { cache: { id: 'all', milliseconds: 600_000 } })).length;
    before(cached);
    const { context, add, nextTest } = isolated(database);

    it('starts empty for each test, works within it, and leaves the shared store alone', async () => {
      expect(await cached()).to.equal(1);
      await add('a');
      expect(await cached()).to.equal(1);
      await context.app.queryResultCache!.remove(['all']);
      expect(await cached()).to.equal(2);
      await nextTest();
      expect(await cached()).to.equal(1);
      await context.app.queryResultCache!.clear();
      await context.isolation.leave();
      expect(await cached()).to.equal(0);
    });
  },
);

describeDatabases(
  'a role with no privilege on the server',
  { entities: [Note], dialects: ['mysql'] },
  (database) => {
    const createRole = useRoles(database);

    it('is isolated, and told what a temporary table needs', async () => {
      const app = await (await createRole([`ALL ON ${databaseNameOf(database.scratch)}.*`])).open([Note]);
      const [{ version }] = await app.query('SELECT VERSION() AS version');
      const isolation = new Isolation(app, dialectOf(app));
      await isolation.enter();
      try {
        await app.manager.insert(Note, { text: 'mine' });
        const made = await app.query('CREATE TEMPORARY TABLE mine (n int)').then(() => 'made', String);
        expect(made).to.match(
          /mariadb/i.test(version) ? /^made$/ : /SESSION_VARIABLES_ADMIN[^]*mode: 'commit'/,
        );
        expect(await textsIn(app)).to.deep.equal(['mine']);
      } finally {
        await isolation.leave();
      }
      expect(await textsIn(app)).to.deep.equal([]);
    });
  },
);
