import { expect } from 'chai';
import { exportSql } from '../../../src/database/export';
import { commitGroup } from '../../../src/database/seed';
import { describeDatabases } from '../../support/databases';
import { ADA, SHOP } from '../shop';
import { shopGrants, useRoles } from '../side-effects';
import { failureOf, suiteOf } from '../support';

const CHECK = 'ALTER TABLE customer ADD CONSTRAINT loud CHECK (ascii(right(name, 1)) < 97)';
const options = { entities: SHOP, fresh: true, dialects: ['postgres', 'mysql'] } as const;

describeDatabases('a role with few privileges', options, (database) => {
  const createRole = useRoles(database);
  const readAll = database.dialect === 'mysql' ? 'SELECT ON *' : 'SELECT ON ALL TABLES IN SCHEMA public';
  const suiteOfRole = async () => {
    const role = await createRole(
      ['customer', 'purchase'].map((table) => `SELECT, UPDATE, DELETE ON ${table}`),
    );
    return suiteOf(await role.open(SHOP));
  };

  it('is told what to grant if it may not insert', async () => {
    const { message } = await failureOf(commitGroup(await suiteOfRole(), ADA));
    expect(message).to.match(/GRANT INSERT ON \S*customer\S* TO/);
  });

  it('gets past a check, though the catalog may hide it', async () => {
    await database.dataSource.query(CHECK);
    const suite = await suiteOf(await (await createRole(shopGrants(database.dialect))).open(SHOP));
    expect((await commitGroup(suite, ADA)).rows.customer?.[0]?.name).to.equal('ADA');
  });

  it('exports the planned rows, with a warning if the database should have judged them', async () => {
    const suite = await suiteOf(await (await createRole([readAll])).open(SHOP));
    expect((await exportSql(suite, ADA)).untried).to.equal(undefined);
    await database.dataSource.query(CHECK);
    const { sql, untried } = await exportSql(await suiteOf(suite.dataSource), ADA);
    expect(sql).to.include("'Ada'");
    expect(untried).to.include('could not be tried');
  });
});
