import { expect } from 'chai';
import type { DataSource } from 'typeorm';
import { commitGroup, commitState } from '../../src/database/seed';
import { describeDatabases } from '../support/databases';
import { ADA, BO, SHOP } from './shop';
import { databaseNameOf, shopGrants, triggerSql, useRoles } from './side-effects';
import { failureOf, runAll, suiteOf } from './support';

const seed = async (source: DataSource, group = ADA) => commitGroup(await suiteOf(source), group);
const refusalOf = async (source: DataSource) => (await failureOf(seed(source, BO))).message;
const CASCADE = 'FOREIGN KEY (owner) REFERENCES customer (id) ON DELETE CASCADE';

describeDatabases(
  'rows out of sight',
  { entities: SHOP, fresh: true, dialects: ['postgres'] },
  (database) => {
    const createRole = useRoles(database);
    const run = (...statements: string[]) => runAll(database.dataSource, ...statements);
    const rowsOf = (table: string) => database.dataSource.query(`SELECT * FROM ${table}`);
    const asRole = async (...grants: string[]) =>
      (await createRole([...shopGrants('postgres'), ...grants])).open(SHOP);

    it("follows a partition's own key, for that partition's rows alone", async () => {
      await run(
        'CREATE TABLE visit (id int, owner int) PARTITION BY LIST (id)',
        'CREATE TABLE visit_1 PARTITION OF visit FOR VALUES IN (1)',
        'CREATE TABLE visit_rest PARTITION OF visit DEFAULT',
        `ALTER TABLE visit_1 ADD ${CASCADE}`,
      );
      await seed(database.dataSource);
      await run('INSERT INTO visit VALUES (1, 50), (2, 50)');
      expect(await refusalOf(database.dataSource)).to.contain('in visit (1 row).');
      await commitGroup(await suiteOf(database.dataSource), BO, { reset: true });
      expect(await rowsOf('visit')).to.deep.equal([{ id: 2, owner: 50 }]);
    });

    for (const grants of [['ALL ON visit'], []]) {
      it(`refuses a cascade to rows that ${grants.length > 0 ? 'a policy hides' : 'the role may not read'}`, async () => {
        await run(
          `CREATE TABLE visit (owner int, ${CASCADE})`,
          'ALTER TABLE visit ENABLE ROW LEVEL SECURITY',
        );
        const source = await asRole(...grants);
        for (const _ of [1, 2]) await seed(source);
        await run('INSERT INTO visit VALUES (50)');
        expect(await refusalOf(source)).to.contain('visit, hidden from the role (1 row)');
        expect(await rowsOf('visit')).to.have.length(1);
        const { discarded } = await commitState(await suiteOf(source), BO, { reset: true });
        expect([...discarded.values()]).to.deep.equal([1]);
      });
    }

    it("spares an entity's rows that the role may delete but not see", async () => {
      await run(
        `INSERT INTO customer VALUES (900, 'Hidden')`,
        'ALTER TABLE customer ENABLE ROW LEVEL SECURITY',
        'CREATE POLICY reads ON customer FOR SELECT USING (id < 900)',
        'CREATE POLICY writes ON customer FOR INSERT WITH CHECK (true)',
        'CREATE POLICY deletes ON customer FOR DELETE USING (true)',
      );
      const source = await asRole();
      for (const group of [ADA, BO]) await seed(source, group);
      expect(await rowsOf('customer WHERE id = 900')).to.have.length(1);
    });

    it('names the setting and the policy that stand in the way, and seeds once they admit the rows', async () => {
      await run(
        'ALTER TABLE customer ENABLE ROW LEVEL SECURITY',
        `CREATE POLICY own ON customer USING (id >= current_setting('app.lowest')::int)`,
      );
      const role = await createRole(shopGrants('postgres'));
      const withLowest = (id: number) => role.open(SHOP, { extra: { options: `-c app.lowest=${id}` } });
      expect(await refusalOf(await role.open(SHOP))).to.match(/app\.lowest[^]*extra: \{ options: '-c /);
      expect(await refusalOf(await withLowest(900))).to.contain('applies to the role on customer');
      await seed(await withLowest(0));
      expect(await rowsOf('customer')).to.deep.equal([{ id: 50, name: 'Ada' }]);
    });

    it("sets only the columns that a key's action names", async () => {
      await run(
        'ALTER TABLE customer ADD UNIQUE (name, id)',
        `CREATE TABLE visit (name varchar NOT NULL, owner int,
          FOREIGN KEY (name, owner) REFERENCES customer (name, id) ON DELETE SET NULL (owner))`,
      );
      await seed(database.dataSource);
      await run(`INSERT INTO visit VALUES ('Ada', 50)`);
      await commitGroup(await suiteOf(database.dataSource), BO, { reset: true });
      expect(await rowsOf('visit')).to.deep.equal([{ name: 'Ada', owner: null }]);
    });

    for (const body of [
      'UPDATE stock SET amount = 0',
      'TRUNCATE stock',
      `EXECUTE 'DELETE FROM st' || 'ock'`,
    ]) {
      it(`refuses a trigger that runs ${body} on a table that the role may not read`, async () => {
        await run('CREATE TABLE stock (amount int)', 'INSERT INTO stock VALUES (5)');
        await run(...triggerSql('postgres', 'take', 'AFTER INSERT ON customer', body));
        expect(await refusalOf(await asRole()))
          .to.contain('stock')
          .and.contain('take on customer');
        expect(await rowsOf('stock')).to.deep.equal([{ amount: 5 }]);
      });
    }

    it("refuses when a column's default changes another's row", async () => {
      await run(
        'CREATE TABLE counter (last int)',
        'INSERT INTO counter VALUES (0)',
        'CREATE FUNCTION next_number() RETURNS int LANGUAGE sql AS $$ UPDATE counter SET last = last + 1 RETURNING last $$',
      );
      const suite = await suiteOf(database.dataSource);
      await run('ALTER TABLE customer ADD number int DEFAULT next_number()');
      expect((await failureOf(commitGroup(suite, BO))).message).to.contain('in counter (1 row)');
      expect(await rowsOf('counter')).to.deep.equal([{ last: 0 }]);
    });
  },
);

describeDatabases('rows out of sight', { entities: SHOP, fresh: true, dialects: ['mysql'] }, (database) => {
  const createRole = useRoles(database);
  const run = (...statements: string[]) => runAll(database.dataSource, ...statements);
  const rowsOf = (table: string) => database.dataSource.query(`SELECT * FROM ${table}`);
  const asRole = async (...grants: string[]) =>
    (await createRole([...shopGrants('mysql'), ...grants])).open(SHOP);
  const other = () => `${databaseNameOf(database.scratch)}_other`;
  beforeEach(() => run(`CREATE DATABASE ${other()}`));
  afterEach(() => run(`DROP DATABASE ${other()}`));

  it('leaves no row of another database dangling', async () => {
    const home = databaseNameOf(database.scratch);
    await run(
      `CREATE TABLE ${other()}.visit (owner int, FOREIGN KEY (owner) REFERENCES ${home}.customer (id))`,
    );
    const source = await asRole();
    for (const _ of [1, 2]) await seed(source);
    await run(`INSERT INTO ${other()}.visit VALUES (50)`);
    expect(await refusalOf(database.dataSource)).to.contain(`in ${other()}.visit (1 row).`);
    expect(await refusalOf(source)).to.contain(
      'a table that refers to customer, and that the role cannot list',
    );
    expect(await rowsOf('customer')).to.deep.equal([{ id: 50, name: 'Ada' }]);
  });

  it('refuses a trigger that changes another database, whatever the role sees of either', async () => {
    await run(`CREATE TABLE ${other()}.stock (amount int)`, `INSERT INTO ${other()}.stock VALUES (5)`);
    await run(
      ...triggerSql('mysql', 'take', 'AFTER INSERT ON customer', `UPDATE ${other()}.stock SET amount = 0`),
    );
    expect(await refusalOf(database.dataSource)).to.contain(`in ${other()}.stock (1 row).`);
    expect(await refusalOf(await asRole('TRIGGER ON customer'))).to.contain(
      'a table that the role cannot see (stock)',
    );
    expect(await refusalOf(await asRole('SELECT ON *'))).to.contain('through a trigger that it cannot read');
    expect(await refusalOf(await asRole())).to.match(/(may not|cannot) read/);
    expect(await rowsOf(`${other()}.stock`)).to.deep.equal([{ amount: 5 }]);
  });
});

describeDatabases(
  'privileges',
  { entities: SHOP, fresh: true, dialects: ['postgres', 'mysql'] },
  (database) => {
    const { dialect } = database;
    const createRole = useRoles(database);

    it('gives the statement for a ledger that the role may not create', async () => {
      const source = await (await createRole(shopGrants(dialect), { ledger: false })).open(SHOP);
      expect(await refusalOf(source)).to.match(/may not create typeorm_scenarios_ledger[^]*CREATE TABLE/);
      expect(await database.dataSource.query('SELECT * FROM customer')).to.deep.equal([]);
    });

    it('says what is denied to a role that may only read', async () => {
      const source = await (await createRole(['SELECT ON customer', 'SELECT ON purchase'])).open(SHOP);
      expect(await refusalOf(source)).to.contain('denied');
    });

    if (dialect === 'postgres') {
      for (const privileges of ['USAGE', 'USAGE, SELECT', 'SELECT, UPDATE']) {
        it(`moves a sequence with only ${privileges}`, async () => {
          const source = await (await createRole(shopGrants(dialect, privileges))).open(SHOP);
          for (const group of [ADA, BO, ADA]) await seed(source, group);
          const inserted = await source.query(`INSERT INTO customer (name) VALUES ('Next') RETURNING id`);
          expect(inserted).to.deep.equal([{ id: 51 }]);
        });
      }

      it('names a sequence that the role may not move', async () => {
        const source = await (await createRole(shopGrants(dialect, ''))).open(SHOP);
        expect(await refusalOf(source)).to.match(/Sequence customer_id_seq must move[^]*Grant/);
      });
    }
  },
);
