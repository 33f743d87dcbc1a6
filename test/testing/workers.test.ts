import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { BaseEntity, Column, Entity, DataSource, PrimaryGeneratedColumn, type QueryRunner } from 'typeorm';
import { WORKER_LABEL } from '../../src/dialects/workers';
import { claimDatabase } from '../../src/testing/workers/claim';
import { useRoles } from '../database/side-effects';
import { describeDatabases } from '../support/databases';
import { CHECKOUT } from '../support/project';

@Entity('role')
class Role extends BaseEntity {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 20 }) name!: string;
  @Column('simple-json') rights!: object;
}

class AddUnique1700000000000 {
  async up(runner: QueryRunner) {
    const id = { postgres: 'serial', mysql: 'int AUTO_INCREMENT' }[runner.connection.options.type as string];
    await runner.query(
      `CREATE TABLE role (id ${id ?? 'integer'} PRIMARY KEY, name varchar(20) NOT NULL UNIQUE, rights text NOT NULL)`,
    );
    await runner.query("INSERT INTO role (name, rights) VALUES ('migrated', '{}')");
  }
  async down() {}
}

const options = { synchronize: false, migrationsRun: true, migrations: [AddUnique1700000000000] };
const SERVERS = ['postgres', 'mysql'] as const;

/** Runs `check` on a copy, and gives the warnings that making it emitted. */
async function onCopy(
  dataSource: DataSource,
  check: (copy: DataSource) => Promise<unknown>,
  kept: string[] = [],
) {
  let said = '';
  const hear = (warning: Error) => (said += warning.name === 'ScenariosWarning' ? warning.message : '');
  process.on('warning', hear);
  const claimed = await claimDatabase(dataSource, kept, 'copy');
  try {
    await check((await claimed.hostFor(dataSource))!);
  } finally {
    await claimed.release();
    process.off('warning', hear);
  }
  return said;
}

async function run(dataSource: DataSource, ...statements: string[]) {
  for (const statement of statements) await dataSource.query(statement);
}

const column = async (dataSource: DataSource, sql: string) =>
  (await dataSource.query<object[]>(sql)).map((row) => String(Object.values(row)[0]));

const failure = (dataSource: DataSource, sql: string) => dataSource.query(sql).then(() => 'accepted', String);

describeDatabases("a worker's database", { entities: [Role], options }, (database) => {
  it("has the schema and the rows of the user's", async () => {
    const { dataSource } = database;
    await Role.update({ name: 'migrated' }, { name: "edited's", rights: { all: true } });
    await Role.insert({ name: 'added', rights: [] });
    const claim = () => claimDatabase(dataSource, ['role'], 'either');
    const [first, second] = [await claim(), await claim()];
    try {
      expect(await first.hostFor(dataSource)).to.equal(undefined);
      const host = await second.hostFor(dataSource);
      // sql.js holds a copy in each process's memory already.
      expect(host === undefined).to.equal(dataSource.options.type === 'sqljs');
      const { manager } = host ?? dataSource;
      expect(await manager.find(Role, { order: { id: 1 } })).to.deep.equal(
        await Role.find({ order: { id: 1 } }),
      );
      await manager.insert(Role, { name: 'next', rights: {} });
      const [twice] = await Promise.allSettled([manager.insert(Role, { name: 'next', rights: {} })]);
      expect(twice.status).to.equal('rejected');
      expect(Role.getRepository().manager).to.equal(dataSource.manager);
    } finally {
      await Promise.all([first.release(), second.release()]);
    }
  });
});

describeDatabases("a worker's copy", { dialects: SERVERS, fresh: true }, (database) => {
  it('of a database with no tables is built by the migrations', async () => {
    const app = await database.scratch.open({ entities: [Role], ...options, migrationsRun: false });
    await onCopy(app, async (copy) =>
      expect(await column(copy, 'SELECT name FROM role')).to.eql(['migrated']),
    );
    expect(await failure(app, 'SELECT name FROM role')).not.to.equal('accepted');
  });

  it("refuses a migration that would write to the user's database", async () => {
    class Write1700000000001 {
      async up() {
        await app.query('INSERT INTO note VALUES (1)');
      }
      async down() {}
    }
    const app = await database.scratch.open({
      entities: [Role],
      synchronize: false,
      migrations: [Write1700000000001],
    });
    await app.query('CREATE TABLE note (id int)');
    expect(await onCopy(app, async () => undefined).catch(String)).to.include(
      'instead of its own query runner',
    );
    expect(await column(app, 'SELECT id FROM note')).to.eql([]);
  });

  it("is not opened by a subclass, whose constructor would empty the user's database", async () => {
    class AppDataSource extends DataSource {
      constructor() {
        super({ ...database.scratch.options, entities: [Role], dropSchema: true, synchronize: true });
      }
    }
    const app = await new AppDataSource().initialize();
    try {
      await app.manager.insert(Role, { name: 'mine', rights: {} });
      await onCopy(app, (copy) => copy.query('DELETE FROM role'));
      expect(await column(app, 'SELECT name FROM role')).to.eql(['mine']);
    } finally {
      await app.destroy();
    }
  });

  it('leaves a large table and its children empty, unless it is kept', async () => {
    const rows = Array.from({ length: 10_001 }, (_, at) => `(${at})`).join();
    await run(
      database.dataSource,
      'CREATE TABLE big (id int PRIMARY KEY)',
      'CREATE TABLE child (id int, FOREIGN KEY (id) REFERENCES big (id))',
      `INSERT INTO big VALUES ${rows}`,
      'INSERT INTO child VALUES (7)',
    );
    const COUNTS = 'SELECT count(*) FROM big UNION ALL SELECT count(*) FROM child';
    const counts: string[][] = [];
    for (const kept of [[], ['child']])
      await onCopy(database.dataSource, async (copy) => counts.push(await column(copy, COUNTS)), kept);
    expect(counts).to.eql([
      ['0', '0'],
      ['10001', '1'],
    ]);
  });
});

describeDatabases("a worker's copy", { dialects: ['postgres'], fresh: true }, (database) => {
  const createRole = useRoles(database);

  it('is made by a role that may create databases, and owns only some tables', async () => {
    await database.dataSource.query(`
      CREATE EXTENSION citext; CREATE TABLE country (id serial PRIMARY KEY, name citext);
      CREATE TABLE secret (id int); INSERT INTO country (name) VALUES ('Peru'); INSERT INTO secret VALUES (1)`);
    const role = await createRole(['SELECT, REFERENCES ON country']);
    await database.dataSource.query(`ALTER ROLE ${new URL(role.url).username} CREATEDB`);
    const app = await role.open([]);
    await app.query(
      'CREATE TABLE city (id serial, country int REFERENCES country); INSERT INTO city VALUES (1, 1)',
    );
    const said = await onCopy(app, async (copy) => {
      expect(await column(copy, 'SELECT name FROM city JOIN country c ON c.id = country')).to.eql(['Peru']);
      expect(await failure(copy, 'INSERT INTO city VALUES (2, 9)')).to.include('foreign key');
    });
    expect(said).to.equal('');
  });

  it('has the locale provider and the settings', async () => {
    const admin = database.dataSource;
    const name = `${admin.driver.database}_icu`;
    await admin.query(
      `CREATE DATABASE ${name} TEMPLATE template0 ENCODING UTF8 LOCALE_PROVIDER icu ICU_LOCALE 'sv-SE'`,
    );
    const url = Object.assign(new URL((admin.options as { url: string }).url), { pathname: name }).href;
    try {
      await run(
        admin,
        `ALTER DATABASE ${name} SET timezone = 'Asia/Kathmandu'`,
        `ALTER DATABASE ${name} SET search_path = "$user", "a b", public`,
        `ALTER ROLE CURRENT_USER IN DATABASE ${name} SET app.tenant = 'it''s=1'`,
      );
      const said = await onCopy(await database.scratch.open({ url }), async (copy) => {
        const setting = "SELECT current_setting(unnest(ARRAY['timezone', 'search_path', 'app.tenant']))";
        expect(await column(copy, setting)).to.eql(['Asia/Kathmandu', '"$user", "a b", public', "it's=1"]);
        const sorted = "SELECT x FROM unnest(ARRAY['ä', 'Z', 'a']) x ORDER BY x";
        expect(await column(copy, sorted)).to.eql(['a', 'Z', 'ä']);
      });
      expect(said).to.equal('');
    } finally {
      await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
    }
  });

  it('has every kind of object, though no migration makes it', async () => {
    await database.dataSource.query(`
      CREATE SCHEMA "Shop"; CREATE EXTENSION citext; CREATE EXTENSION btree_gist;
      CREATE COLLATION caseless (PROVIDER = icu, LOCALE = 'und-u-ks-level2', DETERMINISTIC = false);
      CREATE TYPE mood AS ENUM ('it''s', 'fine'); CREATE TYPE pair AS (a int, b mood); CREATE TYPE span AS RANGE (SUBTYPE = float8);
      CREATE DOMAIN cents AS int NOT NULL DEFAULT 5 CHECK (VALUE >= 0);
      CREATE TEXT SEARCH CONFIGURATION words (COPY = english);
      CREATE SEQUENCE ticket INCREMENT 10 START 100; SELECT nextval('ticket');
      CREATE TABLE log (t text); CREATE TABLE old_log () INHERITS (log); INSERT INTO old_log VALUES ('old');
      CREATE TABLE "Shop".item (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n serial, gone int, mail citext UNIQUE,
        tag text COLLATE caseless, price cents, twice int GENERATED ALWAYS AS (price * 2) STORED, p pair, during span,
        data bytea DEFAULT '\\x00ff', doc json DEFAULT 'null', EXCLUDE USING gist (during WITH &&));
      ALTER TABLE "Shop".item DROP gone; CREATE UNIQUE INDEX dear ON "Shop".item (abs(price)) WHERE price > 100;
      INSERT INTO "Shop".item (mail, tag, p) VALUES ('A@b', 'Tag', (1, 'it''s'));
      CREATE TABLE sale (day int, item int REFERENCES "Shop".item, PRIMARY KEY (day), CHECK (day <> 3)) PARTITION BY RANGE (day);
      CREATE TABLE sale_1 PARTITION OF sale FOR VALUES FROM (0) TO (10); CREATE INDEX ON sale (item);
      INSERT INTO sale VALUES (1, 1);
      CREATE FUNCTION items() RETURNS SETOF "Shop".item LANGUAGE sql AS 'SELECT * FROM "Shop".item';
      CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO log VALUES (TG_NAME); RETURN NULL; END $$;
      CREATE AGGREGATE product (int) (SFUNC = int4mul, STYPE = int, INITCOND = 1);
      CREATE TRIGGER noted AFTER INSERT ON sale FOR EACH ROW EXECUTE FUNCTION note();
      CREATE TRIGGER silent AFTER INSERT ON sale FOR EACH ROW EXECUTE FUNCTION note(); ALTER TABLE sale DISABLE TRIGGER silent;
      CREATE RULE keep AS ON DELETE TO log DO INSTEAD NOTHING;
      CREATE VIEW grouped AS SELECT id, mail, count(*) FROM "Shop".item GROUP BY id;
      CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM grouped;
      ALTER TABLE log ENABLE ROW LEVEL SECURITY; CREATE POLICY mine ON log FOR SELECT USING (t <> 'old');
      GRANT SELECT ON log TO pg_monitor; ALTER TABLE sale OWNER TO pg_monitor`);
    const said = await onCopy(database.dataSource, async (copy) => {
      await run(
        copy,
        'INSERT INTO sale VALUES (2, 1)',
        'DELETE FROM log',
        'INSERT INTO "Shop".item DEFAULT VALUES',
      );
      const expected = {
        'SELECT t FROM log ORDER BY t': ['noted', 'old'],
        "SELECT concat_ws(' ', id, n, twice, p, data, doc) FROM items() ORDER BY id": [
          "1 1 10 (1,it's) \\x00ff null",
          '2 2 10 \\x00ff null',
        ],
        "SELECT id FROM items() WHERE mail = 'a@B' AND tag = 'TAG'": ['1'],
        "SELECT nextval('ticket')": ['110'],
        'SELECT product(day) FROM sale_1': ['2'],
        'SELECT * FROM totals': ['1'],
        "SELECT to_tsvector('words', 'running')": ["'run':1"],
        "SELECT tableowner FROM pg_tables WHERE tablename = 'sale'": ['pg_monitor'],
      };
      for (const [sql, values] of Object.entries(expected))
        expect(await column(copy, sql), sql).to.eql(values);
      const refused = {
        'sale VALUES (3, 1)': 'check constraint',
        'sale VALUES (4, 9)': 'foreign key',
        'sale VALUES (11, 1)': 'no partition',
        '"Shop".item (price) VALUES (-1)': 'domain cents',
        '"Shop".item (price) VALUES (200), (200)': '"dear"',
        '"Shop".item (during) VALUES (span(1, 3)), (span(2, 4))': 'exclusion',
      };
      for (const [sql, reason] of Object.entries(refused))
        expect(await failure(copy, `INSERT INTO ${sql}`)).to.include(reason);
      await copy.transaction(async (manager) => {
        await manager.query('SET LOCAL ROLE pg_monitor');
        expect(await manager.query('SELECT t FROM log')).to.eql([{ t: 'noted' }]);
      });
    });
    expect(said).to.equal('');
    expect(await column(database.dataSource, 'SELECT t FROM log')).to.eql(['old']);
  });

  it('does not wait for a worker whose state has restarted a sequence', async () => {
    await database.dataSource.query("CREATE SEQUENCE ticket; SELECT nextval('ticket')");
    await database.dataSource.transaction(async (other) => {
      await other.query('ALTER SEQUENCE ticket RESTART WITH 50');
      await onCopy(database.dataSource, async (copy) =>
        expect(await column(copy, "SELECT nextval('ticket')")).to.eql(['2']),
      );
    });
  });

  it('comes with a warning that names what it lacks', async () => {
    await database.dataSource.query('CREATE OPERATOR === (LEFTARG = int, RIGHTARG = int, FUNCTION = int4eq)');
    expect(await onCopy(database.dataSource, async () => undefined)).to.include('lacks operator public.===');
  });
});

describeDatabases("a worker's copy", { dialects: ['mysql'], fresh: true }, (database) => {
  it('has the collation, triggers, routines, views and sequences, and they act on the copy', async () => {
    const { dataSource } = database;
    const home = dataSource.driver.database;
    const hasSequences = (await column(dataSource, 'SELECT VERSION()')).join().includes('MariaDB');
    await run(
      dataSource,
      `ALTER DATABASE ${home} CHARACTER SET latin1 COLLATE latin1_german2_ci`,
      'CREATE TABLE log (id int AUTO_INCREMENT PRIMARY KEY, t varchar(99))',
      `CREATE TABLE item (id int PRIMARY KEY, twice int AS (id * 2) STORED, parent int, FOREIGN KEY (parent) REFERENCES log (id),
         s varchar(9) CHARACTER SET utf8mb4 CHECK (s <> 'geöffnet'))`,
      'INSERT INTO item (id) VALUES (1)',
      'CREATE FUNCTION half (n int) RETURNS int DETERMINISTIC RETURN n DIV 2',
      `CREATE PROCEDURE note (t varchar(99)) BEGIN INSERT INTO \`${home}\`.log (t) VALUES (t); END`,
      `CREATE TRIGGER z_first AFTER INSERT ON item FOR EACH ROW CALL ${home}.note('${home}.log?')`,
      "CREATE TRIGGER a_second AFTER INSERT ON item FOR EACH ROW CALL note('second')",
      'CREATE VIEW z_inner AS SELECT half(twice) AS n FROM item',
      'CREATE VIEW a_outer AS SELECT SUM(n) FROM z_inner',
      ...(hasSequences
        ? [
            'CREATE SEQUENCE ticket NOCACHE',
            'CREATE TABLE queue (n int DEFAULT NEXTVAL(ticket))',
            'DO NEXTVAL(ticket)',
          ]
        : []),
    );
    const said = await onCopy(dataSource, async (copy) => {
      await copy.query('INSERT INTO item (id) VALUES (4)');
      expect(await column(copy, 'SELECT t FROM log ORDER BY id')).to.eql([`${home}.log?`, 'second']);
      expect(await column(copy, 'SELECT * FROM a_outer')).to.eql(['5']);
      expect(await column(copy, 'SELECT @@collation_database')).to.eql(['latin1_german2_ci']);
      expect(await failure(copy, 'INSERT INTO item (id, parent) VALUES (5, 99)')).to.include('foreign key');
      expect(await failure(copy, "INSERT INTO item (id, s) VALUES (5, 'geöffnet')")).to.match(/constraint/i);
      if (!hasSequences) return;
      await copy.query('INSERT INTO queue VALUES ()');
      expect(await column(copy, 'SELECT n FROM queue')).to.eql(['2']);
      expect(await column(dataSource, 'SELECT NEXTVAL(ticket)')).to.eql(['2']);
    });
    expect(said).to.equal('');
    expect(await column(dataSource, 'SELECT t FROM log')).to.eql([]);
  });
});

describeDatabases('the copy of a run that was killed', { entities: [Role] }, (database) => {
  const onServer = database.dialect !== 'sqlite';
  // sql.js needs no copies.
  if (!onServer && (process.env.TEST_SQLITE_DRIVER || 'sqljs') === 'sqljs') return;

  const exists = async (name: string) => {
    const list = database.dialect === 'postgres' ? 'SELECT datname FROM pg_database' : 'SHOW DATABASES';
    return onServer ? (await column(database.dataSource, list)).includes(name) : existsSync(name);
  };
  const nextRun = async () => (await claimDatabase(database.dataSource, [], 'original')).release();

  /** A user's own, with a name like the copy's and the very label of the copy. */
  async function makeLookalike(copy: string) {
    const suffix = randomBytes(3).toString('hex');
    if (!onServer) {
      const folder = dirname(copy).slice(0, -6) + suffix;
      mkdirSync(folder);
      writeFileSync(join(folder, 'label.txt'), WORKER_LABEL + dirname(copy));
      return { name: folder, remove: async () => rmSync(folder, { recursive: true }) };
    }
    const name = copy.slice(0, -6) + suffix;
    await run(
      database.dataSource,
      `CREATE DATABASE ${name}`,
      database.dialect === 'postgres'
        ? `COMMENT ON DATABASE ${name} IS '${WORKER_LABEL}${copy}'`
        : `CREATE TABLE ${name}.scenarios_worker (id int) COMMENT '${WORKER_LABEL}${copy}'`,
    );
    return { name, remove: () => run(database.dataSource, `DROP DATABASE ${name}`) };
  }

  it('is removed by the next run, unlike one in use or a lookalike', async () => {
    const program = `
      const source = new (require('typeorm').DataSource)(${JSON.stringify(database.scratch.options)});
      source.initialize()
        .then(() => require('./dist/src/testing/workers/claim.js').claimDatabase(source, [], 'copy'))
        .then((claimed) => claimed.hostFor(source))
        .then((host) => { console.log(host.options.database); process.stdin.resume(); });`;
    // TypeORM 0.3 fails to load without a path among the arguments.
    const worker = spawn(process.execPath, ['-e', program, __filename], {
      cwd: CHECKOUT,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const closed = once(worker, 'close');
    const copy = String((await Promise.race([once(worker.stdout, 'data'), closed]))[0]).trim();
    expect(copy).to.include('scenarios_worker_');
    const lookalike = await makeLookalike(copy);
    try {
      await nextRun();
      expect(await exists(copy)).to.equal(true);
      worker.kill('SIGKILL');
      await closed;
      // The server takes a moment to notice that the connections are gone.
      for (let tries = 0; tries < 100 && (await exists(copy)); tries++) await nextRun().then(() => sleep(50));
      expect([await exists(copy), await exists(lookalike.name)]).to.eql([false, true]);
    } finally {
      worker.kill('SIGKILL');
      await lookalike.remove();
    }
  });
});
