import { expect } from 'chai';
import { Any, Between, LessThan, MoreThan, Not, Raw } from 'typeorm';
import { searchesOf } from '../../../src/model/case';
import { readSuite } from '../../../src/read/suite';
import { describeDatabases } from '../../support/databases';
import { Author, BLOG, Clip, Post, Video } from './blog';
import { agreedCounts, DELETED, withRows } from './blog-rows';
import { readFlow, scenarioOf, type Body } from './support';

describeDatabases('translating searches as TypeORM does', { entities: BLOG }, (database) => {
  const counts = (...bodies: Body[]) => agreedCounts(database.dataSource, bodies);
  before(() => withRows(database));

  it('hides soft-deleted rows, also behind a relation, unless asked', async () => {
    const found = await counts(({ db }) => {
      db.none(Author);
      db.none(Author, { withDeleted: true });
      db.none(Post, { author: { id: 3 } });
      db.none(Post, { where: { author: { id: 3 } }, withDeleted: true });
    });
    expect(found).to.deep.equal([4, 6, 0, 3]);
  });

  it("counts a single-table child with its own children's rows", async () => {
    expect(await counts(({ db }) => [Post, Video, Clip].forEach((entity) => db.none(entity)))).to.deep.equal([
      17, 12, 6,
    ]);
  });

  it('reads Raw with parameters, and as a plain value', async () => {
    const found = await counts(({ db, constant }) => {
      db.none(Post, {
        score: Raw((score) => `${score} IN (:...scores)`, { scores: [1, constant(1).plus(1)] }),
      });
      db.none(Post, { score: Raw('1 + 3') });
    });
    expect(found).to.deep.equal([8, 3]);
  });

  it('compares with the clock and with dates', async () => {
    const found = await counts(({ db, now, today }) => {
      db.none(Post, { publishedOn: LessThan(today.minus({ weeks: 1 })) });
      db.none(Author, { where: { deletedAt: Between(now.minus({ days: 36_500 }), now) }, withDeleted: true });
      db.none(Author, { where: { deletedAt: MoreThan(new Date(DELETED)) }, withDeleted: true });
    });
    expect(found).to.deep.equal([15, 2, 0]);
  });

  it('counts the same again, though TypeORM transforms operators in place', async () => {
    const suite = await readFlow(database.dataSource, ({ db }) => db.none(Post, { price: MoreThan(2) }));
    const [probe] = suite.probes.values();
    const count = async () => (await probe?.(database.dataSource.manager, {}))?.count;
    expect([await count(), await count()]).to.deep.equal([4, 4]);
  });

  it("follows the data source's options for null and for isolating clauses", async () => {
    const other = await database.scratch.open({
      entities: BLOG,
      synchronize: false,
      isolateWhereStatements: true,
      invalidWhereValuesBehavior: { null: 'sql-null', undefined: 'ignore' },
    });
    const found = await agreedCounts(other, [
      ({ db }) => db.none<object>(Post, { score: null, title: undefined }),
      ({ db }) => db.query(Post, 'p').where('p.score = 1 OR p.score = 2').andWhere('p.id < 3').none(),
      ({ db }) => db.query(Post, 'p').where('p.id < 3').andWhere('p.score = 1 OR p.score = 2').none(),
    ]);
    expect(found).to.deep.equal([3, 5, 2]);
  });

  it('needs no join for the key of a relation, and only inner ones where a row must exist', async () => {
    const scenario = scenarioOf('case', ({ db }) => {
      db.none(Author, { badge: { id: 1 } });
      db.none(Post, { author: { badge: { level: 1 } } });
      db.none(Post, [{ tags: { label: 'a' } }, { score: 1 }]);
    });
    const { model } = await readSuite({
      dataSource: database.dataSource,
      scenarios: [scenario],
      modelFiles: [],
    });
    const shapes = searchesOf(model.cases[0]?.steps ?? []).map(({ query: { from, distinct } }) => [
      from.map(({ join }) => join).join(),
      distinct,
    ]);
    expect(shapes).to.deep.equal([
      ['inner', false],
      ['inner,inner,inner', false],
      ['inner,left,left', true],
    ]);
  });
});

describeDatabases('Any', { entities: BLOG, dialects: ['postgres'] }, (database) => {
  it('counts as In does', async () => {
    await withRows(database);
    expect(
      await agreedCounts(database.dataSource, [({ db }) => db.none(Post, { score: Not(Any([1, 2])) })]),
    ).to.deep.equal([6]);
  });
});
