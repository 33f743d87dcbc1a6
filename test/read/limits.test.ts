import { expect } from 'chai';
import { Column, Entity, MoreThan, Not, PrimaryColumn } from 'typeorm';
import { solve } from '../../src/solve/solve';
import { readEntities } from '../../src/read/entities';
import { describeDatabases } from '../support/databases';
import { modelOf } from './model-file/support';
import { problemsOf, readFlow } from './scenarios/support';

@Entity()
class Item {
  @PrimaryColumn('int') id!: number;
  @Column('int') size!: number;
}

describe('a model file that needs more rows than a state may have', () => {
  it('is refused at the search', async () => {
    const model = await modelOf({
      tables: { t: { columns: { id: { type: 'int', primary: true } } } },
      cases: [{ name: 'many', steps: [{ search: 'SELECT * FROM t', count: '> 2000000' }] }],
    });
    const [problem] = await problemsOf(solve(model));
    expect(problem?.cause).to.match(/many needs 2,?000,?001 rows, and the limit for a state is 2,?000,?000/);
    expect(problem?.place?.path).to.contain('cases[0].steps[0]');
  });
});

describeDatabases('a scenario past a limit', { entities: [Item], dialects: ['sqlite'] }, (database) => {
  it('is refused for its rows', async () => {
    const { model } = await readFlow(database.dataSource, ({ db }) => db.count(Item, {}, MoreThan(2e6)));
    expect((await problemsOf(solve(model)))[0]?.cause).to.contain('the limit for a state');
  });

  it('is refused for the depth of its operators', async () => {
    let size = MoreThan(1);
    for (let depth = 0; depth < 20_000; depth++) size = Not(size);
    const [problem] = await problemsOf(readFlow(database.dataSource, ({ db }) => db.none(Item, { size })));
    expect(problem?.cause).to.contain('nested more than 200 deep');
    expect(problem?.place?.file).to.contain('support.ts');
  });

  it('is refused for the depth of its arithmetic', async () => {
    const reading = readFlow(database.dataSource, ({ db, guard }) => {
      let sum = db.one(Item).size.plus(1);
      for (let depth = 0; depth < 20_000; depth++) sum = sum.plus(1);
      guard(sum, MoreThan(0));
    });
    expect((await problemsOf(reading))[0]?.cause).to.contain('nested more than 200 deep');
  });
});

describeDatabases('a kept table past the limit', { entities: [Item], dialects: ['sqlite'] }, (database) => {
  it('is refused by name', async () => {
    await database.dataSource.query(`
      INSERT INTO item WITH RECURSIVE up(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < 2000000)
      SELECT n, 1 FROM up`);
    const [problem] = await problemsOf(readEntities(database.dataSource, { keep: ['item'] }));
    expect(problem?.cause).to.match(/kept table item has more than 2,?000,?000 rows/);
  });
});
