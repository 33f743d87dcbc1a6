import { expect } from 'chai';
import fc from 'fast-check';
import { And, Between, Brackets, Equal, ILike, In, IsNull, LessThan, LessThanOrEqual } from 'typeorm';
import { Like, MoreThan, MoreThanOrEqual, Not, NotBrackets, Or, Raw } from 'typeorm';
import type { Query } from '../../../decorators/path';
import { runs } from '../../property/runs';
import { describeDatabases } from '../../support/databases';
import { Author, Badge, BLOG, Clip, Post, Tag, Video } from './blog';
import { agreedCounts, withRows, WORDS } from './blog-rows';
import type { Body } from './support';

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

describeDatabases('translating random searches', { entities: BLOG }, (database) => {
  const counts = (...bodies: Body[]) => agreedCounts(database.dataSource, bodies);
  before(() => withRows(database));

  for (const [entity, filter] of FILTERS) {
    it(`counts what random find options on ${entity.name} count`, async () => {
      const samples = fc.sample(fc.tuple(filter, fc.boolean()), runs(70));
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
    const samples = fc.sample(QUERIES, runs(150));
    const found = await counts(
      ...samples.map(
        (parts): Body =>
          ({ db }) =>
            built(db.query(Post, 'p'), parts).none(),
      ),
    );
    expect(new Set(found).size).to.be.above(8);
  });
});
