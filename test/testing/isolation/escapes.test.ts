import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import { createScratch, describeDatabases, type Scratch } from '../../support/databases';
import { failure, isolated, Note } from './support';

const WIPE = 'DELETE FROM note';

describeDatabases('ending the transaction', { entities: [Note] }, (database) => {
  const { holds, query, refuses } = isolated(database);

  it('acts out a chained commit and rollback', async () => {
    await query('BEGIN');
    await query("INSERT INTO note (text) VALUES ('kept')");
    await query('COMMIT AND CHAIN');
    await query("INSERT INTO note (text) VALUES ('undone')");
    await query('ROLLBACK AND CHAIN');
    await query("INSERT INTO note (text) VALUES ('undone too')");
    await query('ROLLBACK AND NO CHAIN');
    await holds('kept');
  });

  it('refuses a form that it does not know, and runs no part of a script that ends a transaction', async () => {
    for (const sql of ['COMMIT RELEASE', 'ROLLBACK TRANSACTION t', 'COMMIT\0', "PREPARE TRANSACTION 'a'"])
      await refuses(sql);
    for (const end of ['COMMIT', 'commit/**/work', 'ROLLBACK', '-- a\nROLLBACK AND CHAIN', 'BEGIN'])
      await refuses(`${WIPE}; ${end}; ${WIPE}`);
    await holds();
  });
});

describeDatabases('ending the transaction', { entities: [Note], dialects: ['postgres'] }, (database) => {
  before(() =>
    database.dataSource.query(`CREATE PROCEDURE finish() LANGUAGE plpgsql AS 'BEGIN COMMIT; END'`),
  );
  const { context, holds, query, refuses, value } = isolated(database);

  it("closes the application's cursors for CLOSE ALL, and not the guard", async () => {
    await query('DECLARE mine CURSOR WITH HOLD FOR SELECT 1');
    await query('CLOSE ALL');
    expect(await query('SELECT name FROM pg_cursors')).to.deep.equal([
      { name: context.sandbox.connection.id },
    ]);
    await refuses(`CLOSE ${context.sandbox.connection.id}`);
    await refuses(`DO $$ BEGIN EXECUTE 'CLOSE ALL'; END $$`);
    await refuses('SELECT 1; COMMIT');
  });

  it('commits nothing even without the guard', async () => {
    await query(`DO $$ BEGIN EXECUTE concat('CLO', 'SE ALL'); END $$`);
    await refuses('SELECT 1; END');
    await query('END');
  });

  it('finds the end of each kind of text and comment', async () => {
    const starts = [
      String.raw`SELECT E'\''`,
      String.raw`SELECT '\'`,
      `SELECT E'a'\n'\\''`,
      `SELECT 1 /* /* */ ' */`,
      `SELECT 1 -- '\r`,
      `SELECT $é$ ' $é$`,
      `SELECT $a$ $A$ ' $a$`,
      'SELECT 1 AS a$b$',
      `SELECT 1 AS "'"`,
      'SELECT 1 # 2',
    ];
    for (const start of starts) await refuses(`${start}; ROLLBACK; ${WIPE}; -- ' $b$`);
    await query('SET standard_conforming_strings = off');
    await refuses(String.raw`SELECT '\''; ROLLBACK; ${WIPE}; -- '`);
    expect(await value(String.raw`SELECT '\'; ROLLBACK'`)).to.equal("'; ROLLBACK");
  });

  it('takes the END of a function for no commit', async () => {
    const create = 'CREATE FUNCTION one() RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT 1; END';
    await refuses(`${create}; END`);
    await query(create);
    expect(await value('SELECT one()')).to.equal(1);
  });

  it('points to commit mode for what needs a transaction of its own', async () => {
    for (const sql of ['CALL finish()', 'DO $$ BEGIN ROLLBACK; END $$', 'DISCARD ALL', 'VACUUM note'])
      await refuses(sql);
    await holds();
  });
});

describeDatabases(
  'writes that no rollback undoes',
  { entities: [Note], dialects: ['postgres'] },
  (database) => {
    before(() =>
      database.dataSource.query(`CREATE SEQUENCE up START 50; CREATE SEQUENCE down INCREMENT -1 START -50;
      CREATE FUNCTION rewind() RETURNS bigint LANGUAGE sql AS $$ SELECT setval('up', 1) $$`),
    );
    const { query, refuses, value } = isolated(database);

    it('lets a sequence go only forwards', async () => {
      await refuses("SELECT setval('up', 48)", 'public.up backwards');
      await refuses('SELECT rewind()', 'public.up backwards');
      await refuses("SELECT setval('up', 1); SELECT 1 / 0", 'public.up backwards');
      await refuses("SELECT setval('down', -2)", 'public.down backwards');
      expect([await value("SELECT nextval('up')"), await value("SELECT nextval('down')")]).to.eql([
        '50',
        '-50',
      ]);
      expect(await value("SELECT setval('up', 70)")).to.equal('70');
      await refuses("SELECT setval('up', 70, false)");
    });

    it('refuses dblink, also where the test has installed it', async () => {
      await query('CREATE EXTENSION dblink');
      await refuses(`SELECT dblink_exec('no such connection', '${WIPE}')`, 'dblink_exec');
    });
  },
);

describeDatabases('foreign tables', { entities: [Note], dialects: ['postgres'] }, (database) => {
  let other: Scratch;
  let far: DataSource;
  before(async () => {
    other = await createScratch('postgres');
    far = await other.open();
    await far.query('CREATE TABLE stock (n int); INSERT INTO stock VALUES (5)');
    const { hostname, port, username, password } = new URL((other.options as { url: string }).url);
    await database.dataSource.query(`CREATE EXTENSION postgres_fdw;
      CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw
        OPTIONS (host '${hostname}', port '${port || 5432}', dbname '${far.driver.database}');
      CREATE USER MAPPING FOR CURRENT_USER SERVER far OPTIONS (user '${username}', password '${password}');
      CREATE FOREIGN TABLE stock (n int) SERVER far;
      CREATE FOREIGN DATA WRAPPER unknown; CREATE SERVER mail FOREIGN DATA WRAPPER unknown;
      CREATE FOREIGN TABLE outbox (n int) SERVER mail; CREATE VIEW unsent AS SELECT * FROM outbox;
      CREATE VIEW letter AS SELECT 1 AS n;
      CREATE RULE post AS ON INSERT TO letter DO INSTEAD INSERT INTO outbox VALUES (NEW.n)`);
  });
  after(() => other.drop());
  const { context, nextTest, query, refuses, value } = isolated(database);

  it('rolls back what postgres_fdw wrote', async () => {
    await context.app.transaction((manager) => manager.query('UPDATE stock SET n = 4'));
    await query('INSERT INTO stock VALUES (1)');
    expect(await value('SELECT sum(n)::int FROM stock')).to.equal(5);
    await query('DELETE FROM stock');
    await nextTest();
    expect(await query('SELECT n FROM stock')).to.deep.equal([{ n: 5 }]);
    await query('DELETE FROM stock');
    await context.isolation.leave();
    expect(await far.query('SELECT n FROM stock')).to.deep.equal([{ n: 5 }]);
  });

  it('refuses a write through another wrapper, also by way of a view', async () => {
    for (const table of ['outbox', 'unsent', 'letter'])
      await refuses(`INSERT INTO ${table} VALUES (1)`, 'outbox, which has no transactions');
  });
});

describeDatabases(
  'writes that no rollback undoes',
  { entities: [Note], dialects: ['mysql'], options: { multipleStatements: true } },
  (database) => {
    let other: Scratch;
    let otherName: string;
    before(async () => {
      other = await createScratch('mysql');
      const source = await other.open();
      otherName = source.driver.database!;
      await source.query('CREATE TABLE far (n int) ENGINE = MyISAM');
      await database.dataSource.query(`CREATE TABLE log (n int) ENGINE = MyISAM; INSERT INTO log VALUES (1);
        CREATE TABLE Plain (n int); CREATE VIEW log_view AS SELECT n FROM log;
        CREATE TRIGGER logs AFTER INSERT ON Plain FOR EACH ROW DELETE FROM log;
        CREATE PROCEDURE wipe() DELETE FROM log; CREATE PROCEDURE go_back() ROLLBACK;
        CREATE TABLE job (log int, wipe int, copy int);
        CREATE PROCEDURE careful(OUT ok int) BEGIN
          DECLARE EXIT HANDLER FOR SQLEXCEPTION SET ok = 0; START TRANSACTION; SET ok = 1; COMMIT;
        END`);
    });
    after(() => other.drop());
    const { context, add, holds, query, refuses, value } = isolated(database);

    it('refuses them before they run, and names the table', async () => {
      const writes = ['DELETE FROM log', 'TRUNCATE log', 'UPDATE log_view SET n = 2', 'CALL wipe()'];
      for (const sql of [...writes, 'INSERT INTO Plain VALUES (1)', 'SELECT 1; /*! DELETE FROM log */'])
        await refuses(sql, 'log, which has no transactions');
      await refuses("PREPARE s FROM 'DELETE FROM log'");
      expect(await failure(query('DELETE FROM ??', ['log']))).to.include('log, which has no transactions');
      expect(await query('SELECT n FROM log')).to.deep.equal([{ n: 1 }]);
    });

    it('allows reading such a table, and takes no value or column for a statement', async () => {
      await query("INSERT INTO note (text) SELECT '# to do: delete from log' FROM log");
      expect(
        await query('SELECT `execute`, t.execute FROM (SELECT n AS `execute` FROM log) t'),
      ).to.deep.equal([{ execute: 1 }]);
      await holds('# to do: delete from log');
      await query("SET sql_mode = 'ANSI_QUOTES'");
      await refuses('DELETE FROM "log"', 'log, which has no transactions');
    });

    it('tells what a statement writes from what it only joins, sorts by or selects', async () => {
      for (const sql of [
        'DELETE FROM job ORDER BY log',
        'SELECT wipe, copy, log FROM job FOR UPDATE',
        'UPDATE job a JOIN job b ON a.log = b.wipe SET a.log = 1',
        'UPDATE job JOIN log ON log.n = job.log SET job.log = log.n, job.wipe = 1',
        'UPDATE job JOIN (SELECT n FROM log) l ON l.n = job.log SET wipe = 1',
        'DELETE j FROM job j JOIN log l ON l.n = j.log',
      ])
        await query(sql);
      for (const sql of [
        'UPDATE job JOIN log l ON l.n = job.log SET job.log = @order, l.n = 2',
        'UPDATE job, log SET job.log = 1, n = 2',
        "UPDATE job a JOIN job b ON REPLACE(a.log, '1', '') = b.log JOIN log SET log.n = 2",
        'DELETE l FROM (SELECT 1 FROM note WHERE TRUE) d JOIN log l',
        'DELETE j.*, l.* FROM job j JOIN (log l, note) ON TRUE',
        'DELETE FROM l USING job JOIN log AS l',
        'SET STATEMENT max_statement_time = 9 FOR DELETE FROM log',
      ])
        await refuses(sql, 'log, which has no transactions');
    });

    it("refuses a procedure's own transaction, even if the procedure would catch the error", async () => {
      await refuses('CALL go_back()', 'a procedure with a transaction of its own');
      await refuses('CALL careful(@ok)', 'a procedure with a transaction of its own');
    });

    it('refuses them in another database', async () => {
      await refuses(`INSERT INTO ${otherName}.far VALUES (1)`, 'far');
      await holds();
      await query(`USE ${otherName}`);
      await refuses('INSERT INTO far VALUES (1)', 'far');
      expect(Number(await value('SELECT COUNT(*) FROM far'))).to.equal(0);
    });

    it('commits for no statement that commits implicitly', async () => {
      await add('a');
      const statements = ['ANALYZE TABLE note', 'CALL go_back()', "XA END 'a'", 'RENAME TABLE note TO other'];
      for (const sql of [...statements, 'SELECT 1; DROP TABLE note', '/*! COMMIT */; SELECT 1'])
        await refuses(sql);
      for (const sql of ['SET autocommit = 0', 'SET autocommit = 1', 'UNLOCK TABLES', '/*!50000 COMMIT */'])
        await query(sql).catch(() => undefined);
      await query('SET autocommit = 0, @a = 1; SET autocommit = 1, @a = 2').catch(() => undefined);
      await holds('a');
    });

    it('finds the end of each kind of text and comment', async () => {
      await query(String.raw`INSERT INTO note (text) VALUES ('a\'; COMMIT') # ; COMMIT`);
      await query('/* first */ TRUNCATE TABLE note');
      expect(await context.app.manager.count(Note)).to.equal(0);
    });

    it('refuses a setting of the whole server', async () => {
      // No such variable exists, so nothing changes if one gets through.
      await refuses('SET GLOBAL no_such_variable = 1');
      await refuses('SET @a = 1, @@global.no_such_variable = 1');
      await query('CREATE TEMPORARY TABLE scope (id int, global int)');
    });

    it('stops a test whose transaction a deadlock has rolled back', async () => {
      const rival = (await database.scratch.open({ synchronize: false })).createQueryRunner();
      await rival.query('CREATE TABLE turn (n int PRIMARY KEY)');
      await rival.startTransaction();
      // The server rolls back the transaction that has written less.
      await rival.query(`INSERT INTO turn VALUES ${Array.from({ length: 50 }, (_, n) => `(${n})`).join()}`);
      await query('INSERT INTO turn VALUES (99)');
      const [ours] = await Promise.allSettled([
        query('INSERT INTO turn VALUES (1)'),
        rival.query('INSERT INTO turn VALUES (99)'),
      ]);
      await rival.rollbackTransaction();
      await rival.release();
      expect(ours).to.have.nested.property('reason.errno', 1213);
      await refuses(WIPE);
    });
  },
);

describeDatabases('ending the transaction', { entities: [Note], dialects: ['sqlite'] }, (database) => {
  before(() => database.dataSource.query('PRAGMA journal_mode = OFF'));
  const { add, holds, query, refuses } = isolated(database);

  it('keeps a journal', async () => {
    await refuses('PRAGMA journal_mode = OFF');
    await refuses('PRAGMA main."journal_mode"(off)');
    await refuses('VACUUM');
  });

  it('takes the END of a trigger for no commit', async () => {
    await query(
      "CREATE TRIGGER echo AFTER INSERT ON note BEGIN UPDATE note SET text = 'b' WHERE text = 'a'; END;",
    );
    await add('a');
    await query('\ufeffEND TRANSACTION');
    await holds('b');
  });
});
