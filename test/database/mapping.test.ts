import { expect } from 'chai';
import { typeormTables } from '../../src/database/mapping';
import { commitGroup } from '../../src/database/seed';
import { rolledBack } from '../../src/database/transaction';
import { readCatalog } from '../../src/dialects';
import { InputError } from '../../src/model/problem';
import { describeDatabases } from '../support/databases';
import { ADA, Customer, SHOP } from './shop';
import { counting, failureOf, groupOf, runAll, suiteOf } from './support';

const id = { type: 'int', primary: true };
const cases = [{ name: 'any', steps: [{ guard: '1 = 1' }] }];

describeDatabases('a model file with its own tables', { entities: SHOP, fresh: true }, (database) => {
  const seed = async (model: object, group = groupOf({})) =>
    commitGroup(await suiteOf(database.dataSource, model), group);

  it("is written to the data source's tables", async () => {
    const tables = { customer: { columns: { id, name: { type: 'string' } } } };
    const model = { tables, cases: [counting('named', `SELECT * FROM customer WHERE name = 'Ada'`, '= 1')] };
    await seed(model, groupOf({ customer: [{ id: 5, name: 'Ada' }] }, { named: {} }));
    expect(await database.dataSource.manager.find(Customer)).to.deep.equal([{ id: 5, name: 'Ada' }]);
  });

  it('gets every name that the database lacks, with a suggestion', async () => {
    const tables = { customers: { columns: { id } }, purchase: { columns: { id, totl: { type: 'int' } } } };
    const error = await failureOf(seed({ tables, cases }));
    expect(error).to.be.instanceOf(InputError);
    expect(error.message).to.match(/customers.*\n {2}Did you mean "customer"\?/);
    expect(error.message).to.match(/totl.*\n {2}Did you mean "total"\?/);
  });
});

describeDatabases('an entity without a table', { entities: SHOP }, (database) => {
  it('matters only to a state that has rows for it', async () => {
    await runAll(database.dataSource, 'DROP TABLE purchase');
    const suite = await suiteOf(database.dataSource);
    await commitGroup(suite, groupOf({ customer: ADA.rows.customer ?? [] }));
    expect((await failureOf(commitGroup(suite, ADA))).message).to.contain(
      'no table purchase.\n  Run the migrations',
    );
  });
});

describeDatabases("TypeORM's own tables", { entities: SHOP, fresh: true }, (database) => {
  const namesWith = async (settings: Record<string, unknown>) => {
    const dataSource = await database.scratch.open({ entities: SHOP, ...settings });
    await dataSource.showMigrations();
    return typeormTables(dataSource, await rolledBack(dataSource, readCatalog)).map(({ name }) => name);
  };

  it('include the query cache', async () => {
    expect(await namesWith({ cache: true })).to.deep.equal(['migrations', 'query-result-cache']);
  });

  it('go by the names that the options give', async () => {
    const names = await namesWith({ migrationsTableName: 'steps', cache: { tableName: 'answers' } });
    expect(names).to.deep.equal(['steps', 'answers']);
  });
});

describeDatabases('an entity on a view', { entities: SHOP }, (database) => {
  it('is called a view, and not a missing table', async () => {
    const { dataSource } = database;
    await runAll(
      dataSource,
      'ALTER TABLE customer RENAME TO person',
      'CREATE VIEW customer AS SELECT * FROM person',
    );
    expect((await failureOf(commitGroup(await suiteOf(dataSource), ADA))).message).to.contain(
      'customer is a view',
    );
  });
});
