import { expect } from 'chai';
import { exportSql } from '../../src/database/export';
import { commitGroup, seedingWarnings } from '../../src/database/seed';
import { describeDatabases } from '../support/databases';
import { ADA, BO, SHOP } from './shop';
import { shopGrants, useRoles } from './side-effects';
import { groupOf, runAll, suiteOf } from './support';

describeDatabases(
  'materialized views',
  { entities: SHOP, fresh: true, dialects: ['postgres'] },
  (database) => {
    const createRole = useRoles(database);
    const rowsOf = (view: string) => database.dataSource.query(`SELECT * FROM ${view}`);
    beforeEach(() =>
      runAll(
        database.dataSource,
        'CREATE MATERIALIZED VIEW names AS SELECT name FROM customer WITH NO DATA',
        'CREATE VIEW plain AS SELECT * FROM names',
        'CREATE MATERIALIZED VIEW "A total" AS SELECT count(*)::int AS total FROM plain WITH NO DATA',
        'CREATE TABLE other (id int)',
        'CREATE MATERIALIZED VIEW unrelated AS SELECT * FROM other',
        'INSERT INTO other VALUES (1)',
      ),
    );

    it('refreshes those that read the state, in order, and no other', async () => {
      const suite = await suiteOf(database.dataSource);
      for (const group of [ADA, BO]) await commitGroup(suite, group);
      expect(await rowsOf('names')).to.deep.equal([{ name: 'Bo' }]);
      expect(await rowsOf('"A total"')).to.deep.equal([{ total: 1 }]);
      expect(await rowsOf('unrelated')).to.deep.equal([]);
      expect(await seedingWarnings(suite)).to.deep.equal([]);
    });

    it('are refreshed by an exported script', async () => {
      const { sql } = await exportSql(await suiteOf(database.dataSource), BO);
      await database.dataSource.query(sql);
      expect(await rowsOf('"A total"')).to.deep.equal([{ total: 1 }]);
    });

    it('warns of those that the role may not refresh', async () => {
      const suite = await suiteOf(await (await createRole(shopGrants('postgres'))).open(SHOP));
      await commitGroup(suite, ADA);
      expect((await seedingWarnings(suite))[0]?.cause).to.contain('Materialized view names does not show');
    });
  },
);

describeDatabases('a sequence in a text default', { entities: SHOP, dialects: ['postgres'] }, (database) => {
  it('moves past the numbers in the seeded texts', async () => {
    const { dataSource } = database;
    await runAll(
      dataSource,
      'CREATE SEQUENCE guests',
      "ALTER TABLE customer ALTER name SET DEFAULT 'G-' || nextval('guests')",
    );
    const names = ['G-99', 'G-2026-000158', 'G-12345678901234567890', 'Ada'];
    const customer = names.map((name, at) => ({ ...ADA.rows.customer![0], id: at + 1, name }));
    await commitGroup(await suiteOf(dataSource), groupOf({ customer }));
    expect(await dataSource.query("SELECT nextval('guests')")).to.deep.equal([{ nextval: '159' }]);
  });
});

describeDatabases('a sequence as a default', { entities: SHOP, dialects: ['mysql'] }, (database) => {
  it('moves past the seeded keys on MariaDB, and never back', async function () {
    const { dataSource } = database;
    const [{ version }] = await dataSource.query('SELECT VERSION() AS version');
    if (!version.includes('MariaDB')) this.skip();
    await runAll(
      dataSource,
      'CREATE SEQUENCE ids',
      'ALTER TABLE purchase MODIFY id int NOT NULL DEFAULT NEXTVAL(ids)',
    );
    const suite = await suiteOf(dataSource);
    const next = async () => Number((await dataSource.query('SELECT NEXTVAL(ids) AS id'))[0].id);
    await commitGroup(suite, ADA);
    expect(await next()).to.equal(8);
    await commitGroup(suite, ADA);
    expect(await next()).to.equal(9);
  });
});
