import { expect } from 'chai';
import { BaseEntity, Column, Entity, PrimaryGeneratedColumn, type QueryRunner } from 'typeorm';
import { readEntities } from '../../src/read/entities';
import { claimDatabase } from '../../src/testing/workers/claim';
import { describeDatabases } from '../support/databases';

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

describeDatabases("a worker's database", { entities: [Role], options }, (database) => {
  const claim = async (kind: 'either' | 'copy', dataSource = database.dataSource) =>
    claimDatabase(dataSource, await readEntities(dataSource, { keep: ['role'] }), kind);

  it('has what migrations create, and the very rows that are kept', async () => {
    await Role.update({ name: 'migrated' }, { name: "edited's", rights: { all: true } });
    await Role.insert({ name: 'added', rights: [] });
    const [first, second] = [await claim('either'), await claim('either')];
    try {
      expect(first.host).to.equal(undefined);
      // sql.js holds a copy in each process's memory already.
      expect(second.host === undefined).to.equal(database.dataSource.options.type === 'sqljs');
      const { manager } = second.host ?? database.dataSource;
      expect(await manager.find(Role, { order: { id: 1 } })).to.deep.equal(
        await Role.find({ order: { id: 1 } }),
      );
      await manager.insert(Role, { name: 'next', rights: {} });
      const [twice] = await Promise.allSettled([manager.insert(Role, { name: 'next', rights: {} })]);
      expect(twice.status).to.equal('rejected');
      expect(Role.getRepository().manager).to.equal(database.dataSource.manager);
    } finally {
      await Promise.all([first.release(), second.release()]);
    }
  });

  if (database.dialect === 'sqlite') return;

  it("refuses a migration that would write to the user's database", async () => {
    class Rename1700000000001 {
      async up() {
        await app.query("UPDATE role SET name = CONCAT(name, '!')");
      }
      async down() {}
    }
    const migrations = [AddUnique1700000000000, Rename1700000000001];
    const app = await database.scratch.open({ entities: [Role], synchronize: false, migrations });
    const before: unknown = await app.query('SELECT name FROM role');
    const outcome = await claim('copy', app).then((workspace) => workspace.release(), String);
    expect(await app.query('SELECT name FROM role')).to.deep.equal(before);
    expect(outcome).to.include('instead of its own query runner');
  });

  it('warns of a constraint that the data source does not create', async () => {
    const bare = await database.scratch.open({ entities: [Role], synchronize: false });
    const write = process.stderr.write.bind(process.stderr);
    let said = '';
    process.stderr.write = (text) => Boolean((said += String(text)));
    const workspace = await claim('copy', bare).finally(() => (process.stderr.write = write));
    await workspace.release();
    expect(said).to.include('lacks constraints or triggers of role');
  });
});
