import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { expect } from 'chai';
import { DataSource, EntitySchema, type EntitySchemaOptions, type QueryRunner } from 'typeorm';
import { connect, type AccessMode } from '../../src/database/connect';
import { commitGroup } from '../../src/database/seed';
import { InputError } from '../../src/model/problem';
import { describeDatabases } from '../support/databases';
import { dump, failureOf, groupOf, suiteOf } from './support';

function note(columns: EntitySchemaOptions<object>['columns'], name = 'note') {
  return new EntitySchema<object>({ name, columns: { id: { type: 'int', primary: true }, ...columns } });
}

const NOTE = note({ body: { type: String } });
const NOTES = groupOf({ note: [{ id: 1, body: 'ours' }] });

class AddTag1700000000000 {
  up = (runner: QueryRunner) => runner.query('CREATE TABLE tag (id int)');
  down = (runner: QueryRunner) => runner.query('DROP TABLE tag');
}

describeDatabases('connecting', { entities: [NOTE], fresh: true }, (database) => {
  const stored = async () => dump(await database.scratch.open({ synchronize: false }));
  const addOwnRow = () => database.dataSource.getRepository(NOTE).insert({ id: 9, body: 'mine' });

  async function using(
    purpose: AccessMode,
    settings: object,
    work?: (source: DataSource) => Promise<unknown>,
  ) {
    const source = database.scratch.dataSource({ synchronize: true, ...settings });
    const connection = await connect(source, purpose);
    await work?.(source);
    await connection.close();
  }
  const seedWith = (settings: object, group = groupOf({})) =>
    using('write', settings, async (source) => commitGroup(await suiteOf(source), group));

  it('ignores dropSchema, spares columns that synchronize would drop, and gives the options back', async () => {
    await addOwnRow();
    const before = await stored();
    const source = database.scratch.dataSource({ entities: [note({})], dropSchema: true, synchronize: true });
    const options = { ...source.options };
    const connection = await connect(source, 'write');
    expect(await dump(source)).to.deep.equal(before);
    await connection.close();
    expect(source.options).to.deep.equal(options);
    expect(source.isInitialized).to.equal(false);
  });

  it('creates tables and runs migrations only to write', async () => {
    const settings = {
      entities: [NOTE, note({}, 'label')],
      migrations: [AddTag1700000000000],
      migrationsRun: true,
    };
    await using('read', settings);
    expect(await stored()).to.have.keys('note');
    await seedWith(settings);
    expect(await stored()).to.have.keys('note', 'label', 'tag', 'migrations');
  });

  it('creates nothing unless the data source says so', async () => {
    await seedWith({ entities: [NOTE, note({}, 'label')], synchronize: false });
    expect(await stored()).to.have.keys('note');
  });

  it('brings a table that holds only our rows up to its changed entity', async () => {
    await seedWith({ entities: [NOTE] }, NOTES);
    await seedWith(
      { entities: [note({ stars: { type: 'int' }, title: { type: String } })] },
      groupOf({ note: [{ id: 1, stars: 5, title: 'A' }] }),
    );
    expect((await stored()).note?.map((row) => JSON.parse(row))).to.deep.equal([
      { id: 1, stars: 5, title: 'A' },
    ]);
  });

  it("refuses to do that to a table with the user's rows", async () => {
    await addOwnRow();
    const before = await stored();
    const error = await failureOf(using('write', { entities: [note({ stars: { type: 'int' } })] }));
    expect(error.message).to.contain('Table note lacks columns of its entity');
    await using('write', { entities: [note({ body: { type: 'int' } })] });
    expect(await stored()).to.deep.equal(before);
  });

  it('leaves a connected data source connected', async () => {
    await (await connect(database.dataSource, 'write')).close();
    expect(database.dataSource.isInitialized).to.equal(true);
  });

  if (database.dialect === 'sqlite') {
    it('creates no file to read, and still has the tables', async () => {
      const { location, database: path } = database.scratch.options as {
        location?: string;
        database?: string;
      };
      const folder = dirname(location ?? path ?? '');
      const settings = {
        entities: [NOTE],
        [location ? 'location' : 'database']: `${folder}/new/other.sqlite`,
      };
      await using('read', settings, async (source) => expect(await dump(source)).to.have.keys('note'));
      expect(readdirSync(folder)).to.deep.equal(['test.sqlite']);
      await seedWith(settings, NOTES);
      expect(readdirSync(`${folder}/new`)).to.deep.equal(['other.sqlite']);
    });
  } else {
    it('says that a database does not exist', async () => {
      const url = `${(database.scratch.options as { url: string }).url}_missing`;
      expect((await failureOf(using('read', { url }))).message).to.match(
        /_missing.*\n {2}Create the database/,
      );
    });
  }
});

describeDatabases('a sql.js file', { dialects: ['sqlite'] }, (database) => {
  const fileOf = () => {
    const { location, database: path } = database.scratch.options as { location?: string; database?: string };
    return `${location ?? path}.own`;
  };
  const open = async () => {
    const source = new DataSource({
      type: 'sqljs',
      location: fileOf(),
      autoSave: true,
      synchronize: true,
      entities: [NOTE],
    });
    return { ...(await connect(source, 'write')), suite: await suiteOf(source) };
  };

  it("is never saved over another program's changes", async () => {
    const [slow, quick] = [await open(), await open()];
    await commitGroup(quick.suite, NOTES);
    const saved = readFileSync(fileOf());
    expect((await failureOf(commitGroup(slow.suite, groupOf({})))).message).to.contain(
      'Another program has changed',
    );
    expect(readFileSync(fileOf()).equals(saved)).to.equal(true);
    await Promise.all([slow.close(), quick.close()]);
  });
});

describe('a connection that fails', () => {
  let port = 0;
  const server = createServer((socket) => socket.destroy());
  before(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    port = (server.address() as AddressInfo).port;
  });
  after(() => void server.close());

  for (const type of ['postgres', 'mysql'] as const) {
    it(`names the ${type} server and not the password`, async () => {
      for (const settings of [
        { url: `${type}://ann:s3cr%40t@127.0.0.1:${port}/shop` },
        { url: `${type}://ann@127.0.0.1:${port}/shop?password=s3cret` },
        { host: '127.0.0.1', port, database: 'shop', username: 'ann', password: 's3cret' },
      ]) {
        const error = await failureOf(connect(new DataSource({ type, ...settings }), 'read'));
        expect(error).to.be.instanceOf(InputError);
        expect(error.message).to.contain(`Cannot open the ${type} database at 127.0.0.1:${port}/shop: `);
        expect(error.message).not.to.contain('s3cr');
      }
    });
  }

  it('names an unsupported driver', async () => {
    const error = await failureOf(connect({ options: { type: 'oracle' } } as DataSource, 'read'));
    expect(error.message).to.contain('"oracle" driver is not supported');
  });
});
