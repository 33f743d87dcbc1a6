import { expect } from 'chai';
import type { EntityManager } from 'typeorm';
import { describeDatabases } from '../../support/databases';
import { failure, isolated, Note } from './support';

describeDatabases(
  'read-only transactions',
  { entities: [Note], dialects: ['postgres', 'mysql'] },
  (database) => {
    const isPostgres = database.dialect === 'postgres';
    before(() =>
      database.dataSource.query(
        `CREATE PROCEDURE wipe() ${isPostgres ? "LANGUAGE sql AS 'DELETE FROM note'" : 'DELETE FROM note'}`,
      ),
    );
    const { context, add, holds, query } = isolated(database);
    const starts = [
      ['START TRANSACTION READ ONLY'],
      isPostgres ? ['BEGIN', 'SET TRANSACTION READ ONLY'] : ['SET TRANSACTION READ ONLY', 'BEGIN'],
      ...(isPostgres ? [['BEGIN', "SELECT set_config('transaction_read_only', 'on', true)"]] : []),
    ];

    for (const start of starts) {
      for (const write of ['DELETE FROM note', 'CALL wipe()']) {
        it(`refuses ${write} after ${start.join('; ')}, until the transaction ends`, async () => {
          const runner = context.app.createQueryRunner();
          for (const sql of start) await runner.query(sql);
          expect(await runner.manager.count(Note)).to.equal(1);
          expect(await failure(runner.query(write))).to.match(/in a read.only transaction/i);
          await runner.query('COMMIT');
          await add('after', runner.manager);
          await holds('after');
        });
      }
    }

    it("follows the session's default", async () => {
      await query(`SET SESSION ${isPostgres ? 'CHARACTERISTICS AS ' : ''}TRANSACTION READ ONLY`);
      expect(await failure(query('DELETE FROM note'))).to.match(/read.only/i);
      for (const sql of ['START TRANSACTION READ WRITE', "INSERT INTO note (text) VALUES ('a')", 'COMMIT'])
        await query(sql);
      await holds('a');
    });
  },
);

describeDatabases('the end of a transaction', { entities: [Note], dialects: ['postgres'] }, (database) => {
  before(() =>
    database.dataSource.query(`
      CREATE FUNCTION enter(key text, value text) RETURNS void LANGUAGE plpgsql AS
        $$ BEGIN PERFORM set_config('app.' || key, value, true); END $$;
      CREATE FUNCTION stage() RETURNS void LANGUAGE plpgsql AS
        $$ BEGIN CREATE TEMP TABLE staging (id int) ON COMMIT DROP; CREATE TEMP TABLE IF NOT EXISTS stays (); END $$;
      CREATE TABLE pin (note int REFERENCES note DEFERRABLE);
      CREATE TABLE job (tenant text DEFAULT current_setting('app.tenant', true));
      CREATE TABLE due (n int);
      CREATE FUNCTION like_all() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN UPDATE note SET likes = likes + 1; RETURN NULL; END $$;
      CREATE CONSTRAINT TRIGGER late AFTER INSERT ON due INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION like_all()`),
  );
  const { context, query, value } = isolated(database);
  const transaction = (work: (manager: EntityManager) => Promise<unknown>) => context.app.transaction(work);
  const tenant = (manager?: EntityManager) => value("SELECT current_setting('app.tenant', true)", manager);

  const ways: [string, unknown[]?][] = [
    ["SET LOCAL app.tenant = '7'"],
    [`set local "app.Tenant" to 7; SELECT 1`],
    ['SELECT set_config($1, $2, $3)', ['app.tenant', '7', true]],
    ['SELECT set_config(key, value, true) FROM json_each_text($1)', [{ 'app.tenant': '7' }]],
    ["SELECT enter('tenant', '7')"],
    [`DO $$ BEGIN EXECUTE format('SET LOCAL app.%I = 7', 'tenant'); END $$`],
  ];
  for (const [sql, parameters] of ways) {
    it(`shows ${sql} to its transaction alone`, async () => {
      await transaction(async (manager) => {
        await manager.query(sql, parameters);
        expect([await tenant(manager), await tenant(), await tenant(manager)]).to.deep.equal(['7', '', '7']);
      });
      expect(await tenant()).to.equal('');
      await query(sql, parameters);
      expect(await tenant()).to.equal('');
    });
  }

  it('keeps a setting of the session if its transaction commits', async () => {
    await transaction(async (manager) => {
      await manager.query("SET app.tenant = 'kept'");
      await manager.query("SET LOCAL app.tenant = 'outer'");
      await failure(
        manager.transaction((inner) => inner.query("SET app.tenant = 'inner'").then(() => expect.fail())),
      );
      expect(await tenant(manager)).to.equal('outer');
    });
    await failure(
      transaction((manager) => manager.query("SET app.tenant = 'undone'").then(() => expect.fail())),
    );
    expect(await tenant()).to.equal('kept');
    await query('RESET ALL');
    expect(await tenant()).to.equal('');
  });

  it('ends a local role, time zone and search path', async () => {
    const state =
      "SELECT concat_ws(' ', current_user, current_setting('timezone'), current_setting('search_path'))";
    const before = await value(state);
    await transaction(async (manager) => {
      await manager.query("SET LOCAL log_statement = 'ddl'; SET LOCAL ROLE pg_read_all_data");
      await manager.query("SET LOCAL TIME ZONE 'Asia/Tokyo'; SET LOCAL search_path = a, b");
      expect(await value(state)).to.equal(before);
      expect(await value(state, manager)).to.equal('pg_read_all_data Asia/Tokyo a, b');
    });
    expect(await value(state)).to.equal(before);
  });

  it('repeats a write under its own settings', async () => {
    await failure(
      transaction(async () => {
        await transaction(async (inner) => {
          await inner.query("SET LOCAL app.tenant = '7'");
          await inner.query('INSERT INTO job DEFAULT VALUES');
        });
        await query('INSERT INTO job DEFAULT VALUES');
        throw new Error('undo');
      }),
    );
    expect(await query('SELECT tenant FROM job ORDER BY 1')).to.deep.equal([{ tenant: '' }, { tenant: '7' }]);
  });

  it('drops and empties temporary tables, and closes cursors', async () => {
    await query('CREATE TEMP TABLE "Batch" (id int) ON COMMIT DELETE ROWS');
    const job = async (manager: EntityManager) => {
      await manager.query('SELECT stage()');
      await manager.query('CREATE TEMPORARY TABLE copy ON COMMIT DROP AS SELECT * FROM note');
      await manager.query('DECLARE rows CURSOR FOR SELECT * FROM copy');
      await manager.query('INSERT INTO "Batch" VALUES (1)');
      expect(await value('SELECT count(*) FROM "Batch"', manager)).to.equal('1');
    };
    await transaction(job);
    await transaction(job);
    await query('SELECT stage()');
    const left = await query(
      'SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema() ORDER BY 1',
    );
    expect(left).to.deep.equal([{ relname: 'Batch' }, { relname: 'stays' }]);
  });

  it('checks what SET CONSTRAINTS deferred, and then forgets it', async () => {
    const pin = 'INSERT INTO pin VALUES (999)';
    const deferring = (sql: string) =>
      transaction((manager) => manager.query(`SET CONSTRAINTS ALL DEFERRED; ${sql}`));
    expect(await failure(deferring(pin))).to.include('foreign key');
    await deferring(`${pin}; DELETE FROM pin`);
    await transaction(async (manager) => expect(await failure(manager.query(pin))).to.include('foreign key'));
  });

  it('fires a deferred trigger once, on commit', async () => {
    for (const likes of [0, 1]) {
      await transaction(async (manager) => {
        await manager.query('INSERT INTO due VALUES (1)');
        expect(await value('SELECT likes FROM note', manager)).to.equal(likes);
      });
    }
    expect(await value('SELECT likes FROM note')).to.equal(2);
  });

  it('holds an advisory lock until the transaction ends', async () => {
    const other = await database.scratch.open({ synchronize: false });
    const free = 'SELECT ARRAY[pg_try_advisory_xact_lock(-5000000000), pg_try_advisory_xact_lock(-1, 2)]';
    await transaction(async (manager) => {
      await manager.query('SELECT pg_advisory_xact_lock($1)', [-5_000_000_000]);
      const answer = await manager.query('SELECT pg_try_advisory_xact_lock_shared(-1, 2)');
      expect(answer).to.deep.equal([{ pg_try_advisory_xact_lock_shared: true }]);
      expect(await value(free, other.manager)).to.deep.equal([false, false]);
    });
    expect(await value(free, other.manager)).to.deep.equal([true, true]);
  });
});

describeDatabases('the end of a transaction', { entities: [Note], dialects: ['mysql'] }, (database) => {
  before(async () => {
    for (const sql of [
      'CREATE FULLTEXT INDEX words ON note (text)',
      "CREATE VIEW found AS SELECT id FROM note WHERE MATCH (text) AGAINST ('state')",
      'CREATE TABLE kept (text text, FULLTEXT (text))',
      "INSERT INTO kept VALUES ('lighthouse')",
    ])
      await database.dataSource.query(sql);
  });
  const { add, holds, query, refuses } = isolated(database);

  it('follows autocommit, and a BEGIN that commits', async () => {
    await query('SET autocommit = 0');
    await add('kept');
    await query("INSERT INTO note (text) VALUES ('undone')");
    await query('ROLLBACK');
    await query("INSERT INTO note (text) VALUES ('kept too')");
    for (const sql of ['BEGIN', 'ROLLBACK']) await query(sql);
    await holds('kept', 'kept too');
  });

  it('refuses a FULLTEXT search of rows that are not committed', async () => {
    await refuses("SELECT * FROM `note` n WHERE MATCH(n.text) AGAINST('state' IN BOOLEAN MODE)", 'FULLTEXT');
    await refuses('SELECT * FROM found', 'FULLTEXT');
    const search = "SELECT * FROM kept WHERE MATCH (text) AGAINST ('lighthouse')";
    expect(await query(search)).to.have.length(1);
    await query("INSERT INTO kept VALUES ('another lighthouse')");
    await refuses(search, 'FULLTEXT search of kept');
  });
});

describeDatabases('the end of a transaction', { entities: [Note], dialects: ['sqlite'] }, (database) => {
  const { context, value } = isolated(database);

  it('ends defer_foreign_keys', async () => {
    await context.app.transaction(async (manager) => {
      await manager.query('PRAGMA defer_foreign_keys = ON');
      expect(await value('PRAGMA defer_foreign_keys', manager)).to.equal(1);
    });
    expect(await value('PRAGMA defer_foreign_keys')).to.equal(0);
  });
});

describeDatabases('code behind a view', { entities: [Note], dialects: ['postgres'] }, (database) => {
  before(() =>
    database.dataSource.query(`CREATE VIEW draft AS SELECT * FROM note;
      CREATE FUNCTION file_draft() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN SET LOCAL app.via = 'draft'; INSERT INTO note (text) VALUES (NEW.text); RETURN NEW; END $$;
      CREATE TRIGGER filed INSTEAD OF INSERT ON draft FOR EACH ROW EXECUTE FUNCTION file_draft();
      CREATE FUNCTION total() RETURNS int LANGUAGE plpgsql AS $$
        BEGIN CREATE TEMP TABLE sums (n int) ON COMMIT DROP; RETURN 1; END $$;
      CREATE VIEW report AS SELECT total()`),
  );
  const { holds, query, value } = isolated(database);

  it('leaves no local setting or temporary table after its transaction', async () => {
    await query("INSERT INTO draft (text) VALUES ('a')");
    await holds('a');
    expect(await value("SELECT current_setting('app.via')")).to.equal('');
    for (const _ of [1, 2]) expect(await value('SELECT * FROM report')).to.equal(1);
  });
});

describeDatabases('deferred foreign keys', { entities: [Note], dialects: ['sqlite'] }, (database) => {
  before(async () => {
    for (const sql of [
      'CREATE TABLE pin (note int REFERENCES note (id) DEFERRABLE INITIALLY DEFERRED)',
      'CREATE TABLE tag (note int REFERENCES note (id))',
      'PRAGMA foreign_keys = OFF',
      'INSERT INTO pin VALUES (70)',
      'PRAGMA foreign_keys = ON',
    ])
      await database.dataSource.query(sql);
  });
  const { context, holds, query } = isolated(database);
  const commit = (...statements: string[]) =>
    context.app.transaction(async (manager) => {
      for (const sql of statements) await manager.query(sql);
    });
  const BROKEN = 'FOREIGN KEY constraint failed';

  it('fails the commit that leaves a row with no parent, and no other', async () => {
    await commit('INSERT INTO pin VALUES (80)', "INSERT INTO note (id, text) VALUES (80, 'late')");
    const orphan = commit("INSERT INTO note (text) VALUES ('undone')", 'INSERT INTO pin VALUES (90)');
    expect(await failure(orphan)).to.include(BROKEN);
    expect(await failure(query('DELETE FROM note WHERE id = 80'))).to.include(BROKEN);
    expect(await query('SELECT note FROM pin')).to.deep.equal([{ note: 70 }, { note: 80 }]);
    await holds('late');
  });

  it('does the same for keys that a pragma defers', async () => {
    const defer = ['PRAGMA defer_foreign_keys = ON', 'INSERT INTO tag VALUES (80)'];
    expect(await failure(commit(...defer))).to.include(BROKEN);
    await commit(...defer, "INSERT INTO note (id, text) VALUES (80, 'late')");
    expect(await query('SELECT note FROM tag')).to.deep.equal([{ note: 80 }]);
  });
});
