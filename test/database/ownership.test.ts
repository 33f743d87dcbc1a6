import { randomBytes } from 'node:crypto';
import { expect } from 'chai';
import { Refusal } from '../../src/database/refusal';
import { commitGroup } from '../../src/database/seed';
import { rolledBack } from '../../src/database/transaction';
import { describeDatabases } from '../support/databases';
import { triggerSql } from './side-effects';
import { ADA, BO, Customer, Purchase, SHOP } from './shop';
import { clearState, dump, failureOf, groupOf, runAll, suiteOf } from './support';

describeDatabases('ownership of rows', { entities: SHOP, fresh: true }, (database) => {
  const run = (...statements: string[]) => runAll(database.dataSource, ...statements);
  const rowsOf = (table: string) => database.dataSource.query(`SELECT * FROM ${table}`);
  const seed = async (group = ADA, { reset = false, keep = [] as string[] } = {}) =>
    commitGroup(await suiteOf(database.dataSource, undefined, keep), group, { reset });

  async function expectRefusal(attempt: () => Promise<unknown>, message: string) {
    const before = await dump(database.dataSource);
    const error = await failureOf(attempt());
    expect(error).to.be.instanceOf(Refusal);
    expect(error.message).to.contain(message);
    expect(await dump(database.dataSource)).to.deep.equal(before);
  }

  const referring = (table: string, parent: string, action: string) =>
    `CREATE TABLE ${table} (id int PRIMARY KEY, owner int, FOREIGN KEY (owner) REFERENCES ${parent} (id) ON DELETE ${action})`;

  const trigger = (event: string, statement: string) =>
    run(...triggerSql(database.dialect, 'watcher', `AFTER ${event} ON customer`, statement));

  it('seeds twice, or another group, with no harm', async () => {
    await seed();
    const once = await dump(database.dataSource);
    await seed();
    expect(await dump(database.dataSource)).to.deep.equal(once);
    await seed(BO);
    expect(await rowsOf('customer')).to.deep.equal([{ id: 3, name: 'Bo' }]);
    expect(await rowsOf('purchase')).to.deep.equal([]);
  });

  it('refuses rows that were there first, and names their tables', async () => {
    const customer = await database.dataSource.manager.save(Customer, { name: 'Mine' });
    await database.dataSource.manager.save(
      Purchase,
      [1, 2].map((total) => ({ total, customer })),
    );
    await expectRefusal(seed, 'in customer (1 row), purchase (2 rows).');
    await seed(ADA, { reset: true });
    expect(await rowsOf('customer')).to.deep.equal([{ id: 50, name: 'Ada' }]);
  });

  for (const name of ['ada', 'Ada ', 'Adá']) {
    it(`refuses our row once the application has made it "${name}"`, async () => {
      await seed();
      await database.dataSource.manager.update(Customer, 50, { name });
      await expectRefusal(seed, 'in customer (1 row).');
    });
  }

  it('does not mind rows that are gone, or a new column until it is used', async () => {
    await seed();
    await run('DELETE FROM purchase', 'ALTER TABLE customer ADD remark varchar(9)');
    await seed();
    await run(`UPDATE customer SET remark = ''`);
    await expectRefusal(seed, 'customer (1 row)');
  });

  it('keeps its ledger out of sight of synchronize and migration:generate', async () => {
    await seed();
    expect((await database.dataSource.driver.createSchemaBuilder().log()).upQueries).to.deep.equal([]);
    await database.dataSource.synchronize();
    await seed(BO);
  });

  for (const action of ['CASCADE', 'SET NULL', 'RESTRICT']) {
    it(`refuses to reach another table's rows by ${action}, and with reset takes only those`, async () => {
      await seed();
      await run(referring('visit', 'customer', action), 'INSERT INTO visit VALUES (1, 50), (2, NULL)');
      await expectRefusal(seed, 'in visit (1 row).');
      await seed(BO, { reset: true });
      const left = [...(action === 'SET NULL' ? [1] : []), 2].map((id) => ({ id, owner: null }));
      expect(await rowsOf('visit ORDER BY id')).to.deep.equal(left);
    });
  }

  it('never touches kept or migration tables, even with reset', async () => {
    await run(
      'CREATE TABLE migrations (id int)',
      'INSERT INTO migrations VALUES (1)',
      `INSERT INTO customer VALUES (50, 'Kept')`,
    );
    await seed(groupOf({ purchase: ADA.rows.purchase ?? [] }), { reset: true, keep: ['customer'] });
    expect(await rowsOf('customer')).to.deep.equal([{ id: 50, name: 'Kept' }]);
    expect(await rowsOf('migrations')).to.deep.equal([{ id: 1 }]);
  });

  it('refuses a cascade that ends in a kept table, even with reset', async () => {
    await seed();
    await run(referring('visit', 'purchase', 'CASCADE'), 'INSERT INTO visit VALUES (1, 7)');
    const suite = await suiteOf(database.dataSource);
    await run(referring('migrations', 'visit', 'CASCADE'), 'INSERT INTO migrations VALUES (1, 1)');
    await expectRefusal(() => commitGroup(suite, BO, { reset: true }), 'would change migrations');
  });

  it("keeps a trigger from changing another's row, or refuses and names it", async () => {
    await run('CREATE TABLE tally (total int)', 'INSERT INTO tally VALUES (0)');
    await trigger('INSERT', 'UPDATE tally SET total = total + 1');
    if (database.dialect === 'mysql') {
      await expectRefusal(seed, 'in tally (1 row). Nothing was changed.');
      await expectRefusal(seed, 'watcher on customer');
    } else await seed();
    expect(await rowsOf('tally')).to.deep.equal([{ total: 0 }]);
    await seed(ADA, { reset: true });
    await run(`INSERT INTO customer VALUES (99, 'Real')`);
    expect(await rowsOf('tally')).to.deep.equal([{ total: 2 }]);
  });

  it('takes the rows that its own writes trigger for its own', async () => {
    await run(referring('audit', 'customer', 'RESTRICT'), 'INSERT INTO audit VALUES (1, NULL)');
    await trigger('INSERT', 'INSERT INTO audit VALUES (NEW.id, NEW.id)');
    await seed();
    await seed(BO);
    expect(await rowsOf('audit ORDER BY id')).to.deep.equal([
      { id: 1, owner: null },
      { id: 3, owner: 3 },
    ]);
  });

  if (database.dialect === 'mysql') {
    it('refuses a table without transactions', async () => {
      await run('DROP TABLE purchase', 'ALTER TABLE customer ENGINE = MyISAM');
      expect((await failureOf(seed(BO, { reset: true }))).message).to.contain(
        'customer has an engine without transactions',
      );
      expect(await rowsOf('customer')).to.deep.equal([]);
    });
  }
});

describeDatabases('row-level security', { entities: SHOP, dialects: ['postgres'] }, (database) => {
  it('spares the rows that a policy hides, also in a table large enough to truncate', async () => {
    const { dataSource } = database;
    const suite = await suiteOf(dataSource);
    await rolledBack(dataSource, async (runner) => {
      const role = `tenant_${randomBytes(6).toString('hex')}`;
      await runner.query(`
        INSERT INTO customer SELECT id, 'Someone' FROM generate_series(1, 9000) id;
        CREATE ROLE ${role};
        GRANT ALL ON customer, purchase TO ${role};
        ALTER TABLE customer ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON customer USING (id > 5);
        SET LOCAL ROLE ${role}`);
      await clearState(runner, suite);
      await runner.query('RESET ROLE');
      expect(await runner.manager.count(Customer)).to.equal(5);
    });
  });
});

describeDatabases(
  'ON DELETE SET DEFAULT',
  { entities: SHOP, dialects: ['sqlite', 'postgres'] },
  (database) => {
    it('keeps the row under --reset, if its default is NULL', async () => {
      const { dataSource } = database;
      await dataSource.query(
        'CREATE TABLE visit (day int, owner int REFERENCES customer (id) ON DELETE SET DEFAULT)',
      );
      const suite = await suiteOf(dataSource);
      await commitGroup(suite, ADA);
      await dataSource.query('INSERT INTO visit VALUES (1, 50)');
      await commitGroup(suite, BO, { reset: true });
      expect(await dataSource.query('SELECT * FROM visit')).to.deep.equal([{ day: 1, owner: null }]);
    });
  },
);
