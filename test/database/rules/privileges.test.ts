import { expect } from 'chai';
import { exportSql } from '../../../src/database/export';
import { commitGroup } from '../../../src/database/seed';
import { describeDatabases } from '../../support/databases';
import { ADA, SHOP } from '../shop';
import { useRoles } from '../side-effects';
import { failureOf, suiteOf } from '../support';

const options = { entities: SHOP, fresh: true, dialects: ['postgres', 'mysql'] } as const;

describeDatabases('a role that may not insert', options, (database) => {
  const createRole = useRoles(database);
  const suiteOfRole = async () => {
    const role = await createRole(
      ['customer', 'purchase'].map((table) => `SELECT, UPDATE, DELETE ON ${table}`),
    );
    return suiteOf(await role.open(SHOP));
  };

  it('is told what to grant', async () => {
    const { message } = await failureOf(commitGroup(await suiteOfRole(), ADA));
    expect(message).to.match(/GRANT INSERT ON \S*customer\S* TO/);
  });

  it('exports the planned rows, with a warning if the database should have judged them', async () => {
    expect((await exportSql(await suiteOfRole(), ADA)).untried).to.equal(undefined);
    await database.dataSource.query("ALTER TABLE customer ADD CHECK (left(name, 1) = 'A')");
    const { sql, untried } = await exportSql(await suiteOfRole(), ADA);
    expect(sql).to.include("'Ada'");
    expect(untried).to.include('could not be tried');
  });
});
