import { expect } from 'chai';
import fc from 'fast-check';
import {
  And,
  Any,
  Between,
  Brackets,
  Equal,
  ILike,
  In,
  IsNull,
  LessThan,
  LessThanOrEqual,
  Like,
} from 'typeorm';
import { MoreThan, MoreThanOrEqual, Not, NotBrackets, Or, Raw, type DataSource } from 'typeorm';
import type { Query } from '../../../decorators/path';
import { writeState } from '../../../src/database/write';
import { searchesOf } from '../../../src/model/case';
import { countHits } from '../../../src/model/evaluate/hits';
import type { PlainRows } from '../../../src/model/plan';
import { readState } from '../../../src/model/state';
import { readSuite } from '../../../src/read/suite';
import { describeDatabases, type TestDatabase } from '../../support/databases';
import { Author, Badge, BLOG, Clip, Post, Tag, Video } from './blog';
import { readFlow, scenarioOf, type Body } from './support';

const WORDS = ['ant', 'Bee', 'cat', 'ant hill'];
const DELETED = '2024-01-01T00:00:00.000Z';
const times = <Row>(count: number, make: (n: number) => Row) =>
  Array.from({ length: count }, (_, at) => make(at + 1));

const ROWS: PlainRows = {
  badge: times(3, (id) => ({ id, level: id })),
  issue: times(4, (n) => ({ volume: n % 2, number: n >> 1, pages: n })),
  author: times(6, (id) => ({
    id,
    full_name: WORDS[id % 4] ?? '',
    age: id % 5 || null,
    addressCity: WORDS[id % 5] ?? null,
    deletedAt: id % 3 === 0 ? DELETED : null,
    badgeId: id > 1 && id < 4 ? id : null,
  })),
  tag: times(4, (id) => ({ id, label: WORDS[id % 4] ?? '', deletedAt: id === 2 ? DELETED : null })),
  post: times(17, (id) => ({
    id,
    kind: ['Post', 'Video', 'Clip'][id % 3] ?? '',
    title: WORDS[id % 4] ?? '',
    score: id % 5 || null,
    price: (id % 4) * 100 || null,
    publishedOn: id % 6 ? `2024-03-0${id % 6}` : null,
    draft: id % 2 === 0,
    authorId: id % 7 === 5 ? null : id % 7 || null,
    directorId: id % 3 ? 1 + (id % 4) : null,
    issueVolume: id % 5 ? 1 : null,
    issueNumber: id % 5 ? id % 2 : null,
  })),
  post_tags_tag: times(14, (n) => ({ postId: 1 + (n % 9), tagId: 1 + (n % 4) })),
};

function withRows({ dataSource }: TestDatabase) {
  return readSuite({ dataSource, scenarios: [], modelFiles: [] }).then(async (suite) => {
    const runner = dataSource.createQueryRunner();
    await runner.startTransaction();
    await writeState(runner, suite, ROWS);
    await runner.commitTransaction();
    await runner.release();
  });
}

/** The count of each search, once our translation and TypeORM agree on it. */
async function agreedCounts(dataSource: DataSource, bodies: readonly Body[]) {
  const suite = await readFlow(dataSource, (path) => bodies.forEach((body) => body(path)));
  const [only] = suite.model.cases;
  expect(only?.unsupported).to.equal(undefined);
  const reading = { now: BigInt(Date.now()), dialect: suite.model.dialect, second: false };
  const state = readState(ROWS, suite.model.schema, reading.now);
  const counts = [];
  for (const search of searchesOf(only?.steps ?? [])) {
    const real = await suite.probes.get(search)?.(dataSource.manager, {});
    expect(countHits(search, state, new Map(), reading), `${search.text}\n${real?.sql}`).to.equal(
      real?.count,
    );
    counts.push(real?.count);
  }
  return counts;
}

function testsOf(value: fc.Arbitrary<unknown>, more: fc.Arbitrary<unknown>[] = [], connected = true) {
  const simple = fc.oneof(
    ...[Equal, Not, LessThan, LessThanOrEqual, MoreThan, MoreThanOrEqual].map((operator) =>
      value.map<unknown>(operator),
    ),
    fc.tuple(value, value).map(([low, high]) => Between(low, high)),
    fc.array(value, { maxLength: 3 }).map((values) => In(values)),
    ...more,
  ) as fc.Arbitrary<ReturnType<typeof Not>>;
  if (!connected) return fc.oneof(value, simple);
  const operator = fc.oneof(simple, fc.constant(IsNull()));
  const pair = fc.tuple(operator, operator);
  return fc.oneof(
    value,
    operator,
    operator.map(Not),
    pair.map((both) => And(...both)),
    pair.map((both) => Not(Or(...both))),
  );
}

const small = fc.integer({ min: 1, max: 4 });
const word = fc.constantFrom(...WORDS);
const pattern = fc.constantFrom('a%', '%e', '_at', 'b%', '% %');
const numbers = testsOf(small, [small.map((n) => Raw((column) => `${column} % 2 = 0 OR ${column} = ${n}`))]);
const texts = testsOf(word, [pattern.map(Like), pattern.map(ILike)]);
const days = testsOf(small.map((day) => `2024-03-0${day}`));

function whereOf(model: Record<string, fc.Arbitrary<unknown>>) {
  const keys = fc.subarray(Object.keys(model), { maxLength: Math.min(2, Object.keys(model).length) });
  const one = keys.chain((chosen) =>
    fc.record(Object.fromEntries(chosen.map((key) => [key, model[key] ?? fc.constant(1)]))),
  );
  return fc.oneof({ arbitrary: one, weight: 3 }, fc.array(one, { minLength: 1, maxLength: 3 }));
}

const tag = { id: numbers, label: texts };
const badge = { id: numbers, level: numbers };
const post = {
  title: texts,
  score: numbers,
  price: testsOf(small, [], false),
  publishedOn: days,
  draft: fc.boolean(),
};
const author = {
  id: numbers,
  name: texts,
  age: numbers,
  address: whereOf({ city: texts }),
  badge: whereOf(badge),
};
const relatedPost = {
  ...post,
  author: fc.oneof(
    whereOf(author),
    whereOf({ id: numbers }),
    fc.constantFrom(IsNull(), Not(IsNull()), In([1, 3])),
  ),
  issue: whereOf({ volume: numbers, number: numbers, pages: numbers }),
  tags: whereOf(tag),
};
const FILTERS = [
  [Post, whereOf(relatedPost)],
  [Video, whereOf({ ...relatedPost, director: whereOf(author) })],
  [Clip, whereOf(post)],
  [Author, whereOf({ ...author, posts: whereOf(relatedPost), videos: whereOf(post) })],
  [Tag, whereOf({ ...tag, posts: whereOf(relatedPost) })],
  [Badge, whereOf({ ...badge, author: whereOf(author) })],
] as const;

const CONDITIONS = [
  'p.score > :low',
  'p.score IS NULL OR p.draft = :draft',
  'p.title IN (:...words)',
  'LOWER(a.name) LIKE :pattern',
  'a.age < p.score',
  'a.id IS NULL',
  'a.address.city = p.title OR a.full_name = :word',
  'p.author = :low',
  'p.price BETWEEN 100 AND 200',
  "t.label = 'cat'",
  'COALESCE(t.id, 0) + LENGTH(p.title) > 4',
];
const PARAMETERS = { low: 2, draft: true, words: ['ant', 'cat'], pattern: 'a%', word: 'cat' };
const text = fc.constantFrom(...CONDITIONS);
const clausesOf = <Condition>(condition: fc.Arbitrary<Condition>) =>
  fc.array(fc.tuple(fc.constantFrom('andWhere', 'orWhere', 'andWhere', 'where' as const), condition), {
    maxLength: 3,
  });
const brackets = fc
  .tuple(fc.constantFrom(Brackets, NotBrackets), text, clausesOf(text))
  .map(
    ([Kind, first, rest]) =>
      new Kind((inner) => rest.reduce((sofar, [method, each]) => sofar[method](each), inner.where(first))),
  );
const object = fc.constantFrom({ score: 2 }, { price: 2, draft: true }, [
  { author: { id: 1 } },
  { score: IsNull() },
]);
const joinKind = fc.constantFrom('innerJoin', 'leftJoin' as const);
const QUERIES = fc.record({
  author: fc.tuple(joinKind, fc.constantFrom(undefined, 'a.age > :low', 'a.age = 1 OR a.age = 3', 'entity')),
  tag: fc.tuple(joinKind, fc.constantFrom(undefined, 't.id != p.score')),
  deletedFrom: fc.nat(4),
  clauses: clausesOf(fc.oneof(text, text, brackets, object)),
});

function built(
  query: Query<Post>,
  {
    author: [kind, on],
    tag: [tagKind, tagOn],
    deletedFrom,
    clauses,
  }: typeof QUERIES extends fc.Arbitrary<infer Parts> ? Parts : never,
) {
  if (deletedFrom === 0) query.withDeleted();
  if (on === 'entity') query[kind](Author, 'a', 'a.id = p.score');
  else query[kind]('p.author', 'a', on);
  if (deletedFrom === 1) query.withDeleted();
  query[tagKind]('p.tags', 't', tagOn).setParameters(PARAMETERS);
  return clauses.reduce((sofar, [method, condition]) => sofar[method](condition), query);
}

describeDatabases('translating searches as TypeORM does', { entities: BLOG }, (database) => {
  const counts = (...bodies: Body[]) => agreedCounts(database.dataSource, bodies);
  before(() => withRows(database));

  for (const [entity, filter] of FILTERS) {
    it(`counts what random find options on ${entity.name} count`, async () => {
      const samples = fc.sample(fc.tuple(filter, fc.boolean()), { seed: 7, numRuns: 70 });
      const found = await counts(
        ...samples.map(
          ([where, withDeleted]): Body =>
            ({ db }) =>
              db.none<object>(entity, { where, withDeleted }),
        ),
      );
      expect(new Set(found).size).to.be.above(2);
    });
  }

  it('counts what random QueryBuilders count', async () => {
    const samples = fc.sample(QUERIES, { seed: 7, numRuns: 150 });
    const found = await counts(
      ...samples.map(
        (parts): Body =>
          ({ db }) =>
            built(db.query(Post, 'p'), parts).none(),
      ),
    );
    expect(new Set(found).size).to.be.above(8);
  });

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
    const shapes = searchesOf(model.cases[0]?.steps ?? []).map(({ sources, distinct }) => [
      sources.map(({ join }) => join).join(),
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
