import { expect } from 'chai';
import { commitStore } from '../../src/testing/commit-store';
import { ADA, BO, SHOP } from '../database/shop';
import { triggerSql } from '../database/side-effects';
import { failureOf, runAll, suiteOf } from '../database/support';
import { describeDatabases } from '../support/databases';

describeDatabases('loads in commit mode', { entities: SHOP, fresh: true }, (database) => {
  const run = (...statements: string[]) => runAll(database.dataSource, ...statements);
  const rowsOf = (table: string) => database.dataSource.query(`SELECT * FROM ${table} ORDER BY 1`);
  const VISIT =
    'CREATE TABLE visit (id int, owner int, FOREIGN KEY (owner) REFERENCES customer (id) ON DELETE CASCADE)';

  async function start() {
    const suite = await suiteOf(database.dataSource);
    const store = commitStore(database.dataSource, {});
    return { store, load: (group?: typeof ADA) => store.load(suite, group && (async () => group)) };
  }

  it('lets no trigger change a real row, also after the first load', async () => {
    await run('CREATE TABLE stock (amount int)', 'INSERT INTO stock VALUES (5)');
    await run(
      ...triggerSql(database.dialect, 'take', 'AFTER INSERT ON purchase', 'UPDATE stock SET amount = 0'),
    );
    const { store, load } = await start();
    await load();
    if (database.dialect === 'mysql')
      expect((await failureOf(load(ADA))).message).to.contain('take on purchase');
    else await load(ADA);
    await store.endBlock();
    expect(await rowsOf('stock')).to.deep.equal([{ amount: 5 }]);
  });

  it('deletes the rows that tests add, in any table', async () => {
    await run(VISIT, 'INSERT INTO visit VALUES (1, NULL)');
    const { store, load } = await start();
    await load(ADA);
    await run(`INSERT INTO customer VALUES (60, 'Test')`, 'INSERT INTO visit VALUES (2, 50), (3, 60)');
    await load(BO);
    await store.endBlock();
    expect(await rowsOf('customer')).to.deep.equal(BO.rows.customer);
    expect(await rowsOf('visit')).to.deep.equal([{ id: 1, owner: null }]);
  });

  it('spares a real row that a test has tied to the state', async () => {
    await run(VISIT, 'INSERT INTO visit VALUES (1, NULL)');
    const { store, load } = await start();
    await load(ADA);
    await run('UPDATE visit SET owner = 50');
    expect((await failureOf(load(BO))).message)
      .to.contain('in visit (1 row)')
      .and.contain('{ reset: true }');
    await failureOf(store.endBlock());
    expect(await rowsOf('visit')).to.have.length(1);
  });

  it('says so if the last run never ended, and only then', async () => {
    const stopped = await start();
    await stopped.load(ADA);
    await run(`INSERT INTO customer VALUES (60, 'Test')`);
    const refusal = async () => (await failureOf((await start()).load(ADA))).message;
    expect(await refusal()).to.contain('stopped before they could clean up');
    await stopped.store.endBlock();
    await run(`INSERT INTO customer VALUES (60, 'Real')`);
    expect(await refusal())
      .to.contain('customer (1 row)')
      .and.not.contain('stopped');
  });
});
