import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { IsBoolean, IsInt, IsString } from 'class-validator';
import { Any, ArrayContains, In, LessThan, MoreThan, Raw } from 'typeorm';
import { Case, Scenario, type Path } from '../../../src';
import type { Problem } from '../../../src/model/problem';
import { readSuite } from '../../../src/read/suite';
import { describeDatabases } from '../../support/databases';
import { Address, Author, BLOG, Post, Token } from './blog';
import { problemsOf, readFlow, scenarioOf, type Body } from './support';

class Request {
  @IsInt() id!: number;
  @IsString() name!: string;
  @IsBoolean() flag!: boolean;
}

/** What JavaScript, or TypeScript that is not checked, lets through. */
const unchecked = <T = number>(value: unknown) => value as T;

const MISTAKES: [body: Body<Request>, cause: string, fix?: string][] = [
  [
    ({ input }) => unchecked(input.id) > 5,
    'input.id has no value yet, so it cannot be used with <, >',
    'when(input.id, MoreThan(',
  ],
  [({ input }) => unchecked(input.id) + 1, 'cannot be used with + or ==', 'input.id.plus('],
  [({ input }) => `%${unchecked(input.name)}%`, 'cannot go into a template string', 'text`'],
  [({ input }) => unchecked<string>(input.name).toLowerCase(), 'and so no toLowerCase', 'lower'],
  [
    ({ input }) => (unchecked(input.flag) ? 'yes' : 'no'),
    'input.flag is read but never used',
    'when(input.flag',
  ],
  [
    ({ input, guard }) => unchecked(input.flag) && guard(input.flag, true),
    'input.flag is read but never used',
  ],
  [({ db }) => unchecked(db.one(Post).score) === 3, 'post.score is read but never used'],
  [({ db }) => !db.one(Post).author, 'post.author is read but never used'],
  [({ db }) => void db.query(Post, 'p').where('p.score > 3'), 'The query on Post has no ending', '.some()'],
  [
    ({ db }) => void [db.query(Post, 'p')].map((query) => [query.some(), query.andWhere('p.score > 3')]),
    'The query on Post has no ending',
  ],
  [({ db }) => void db.count(Post), 'count(Post) is read but never used'],
  [({ input, guard }) => guard(unchecked<never>(!input.flag), true), 'is false, and not a symbol'],
  [({ input, guard }) => guard(input.id, unchecked(null)), 'Nothing is equal to null', 'IsNull()'],
  [({ input, guard }) => guard(input.id, Raw('1')), 'Raw works only in a search'],
  [({ guard }) => guard('id > 1', {}), 'A guard has no column "id"'],
  [({ db, now }) => db.none(Token, { expiresAt: now.minus(unchecked({ months: 1 })) }), 'no "months"'],
  [({ db }) => db.none(Address), 'Address is not an entity'],
  [({ db }) => db.none<object>(Post, { titel: 'a' }), 'Post has no column or relation "titel"', '"title"'],
  [({ db }) => unchecked<{ scor: number }>(db.one(Post)).scor, 'no column or relation "scor"', '"score"'],
  [({ db }) => db.one(Author).posts, 'author.posts is a list', 'db.count(Post, { author: author }'],
  [({ db }) => ({ ...unchecked<object>(db.one(Author)) }), 'author cannot be spread'],
  [({ db }) => db.none<object>(Post, { author: 3 }), 'would ignore a plain value', 'author: { id: 3 }'],
  [({ db }) => db.none<object>(Post, { author: db.one(Token) }), 'takes a row of Author'],
  [({ db }) => db.none<object>(Post, { score: db.one(Author) }), 'author is a whole row', 'author.id'],
  [({ db }) => db.none(Post, { author: MoreThan(1) }), 'TypeORM does not allow MoreThan(1)'],
  [({ db }) => db.none<object>(Post, { where: {}, cache: true }), 'but not cache'],
  [({ db }) => db.none(Post, { where: {}, take: 0 }), 'take is 0'],
  [({ db }) => db.many(Post, {}, 1.5), 'A list needs its length'],
  [({ db }) => db.first<object>(Post, { order: { scroe: 'ASC' } }), 'no column "scroe" to order by'],
  [({ db }) => db.sum(Post, unchecked<never>('scroe')), 'Post has no column'],
  [({ db }) => db.query(Post, 'p').select('p.id', 'id').rawOne().total, 'selects nothing as "total"'],
  [({ db }) => db.none(Post, { title: unchecked<never>(ArrayContains(['a'])) }), 'works only on PostgreSQL'],
  [({ db }) => db.none(Post, { score: Any([1]) }), 'Any works only on PostgreSQL'],
  [
    ({ db, input }) => db.none(Post, { score: In(unchecked<[]>(input.id)) }),
    'In takes an array',
    '@IsArray()',
  ],
  [({ db }) => db.query(Post, 'p').where('p.scor > 1').none(), 'no column "p.scor"', '"p.score"'],
  [({ db }) => db.query(Post, 'post').where('pots.id > 1').none(), 'no alias "pots"', '"post"'],
  [({ db }) => db.query(Post, 'p').where('p.id = :id', { Id: 1 }).none(), ':id has no value', '"Id"'],
  [({ db }) => db.query(Post, 'p').innerJoin('p.autor', 'a').none(), 'no relation "autor"', '"author"'],
  [({ db }) => db.query(Post, 'p').innerJoin('p.author', 'p').none(), 'The alias "p" is used twice'],
  [({ db }) => db.query(Post, 'p').where('p.id >').none(), 'syntax error'],
  [({ db }) => unchecked<{ getCount: unknown }>(db.query(Post, 'p')).getCount, 'has no getCount', '"count"'],
];

const UNSUPPORTED: [body: Body<Request>, cause: string][] = [
  [({ db }) => db.none(Author, { posts: MoreThan(2) }), 'Counting posts inside a where'],
  [({ db }) => db.query(Post, 'p').where("p.title REGEXP 'a'").none(), 'A regular expression'],
  [
    ({ db }) =>
      db
        .query(Post, 'p')
        .where({ author: { age: 1 } })
        .none(),
    'A filter on author',
  ],
  [({ db, guard }) => guard(db.one(Post).price.plus(1), 3), 'Computing with a value of Post.price'],
  [({ db, guard }) => guard(db.one(Token).owner, LessThan('m')), 'Using < on a value of Token.owner'],
  [({ db }) => db.none(Post, { price: db.one(Author).age }), 'a value of Post.price'],
];

function writtenAt({ place }: Problem) {
  return readFileSync(place?.file ?? '', 'utf8').split('\n')[(place?.line ?? 0) - 1];
}

describeDatabases('mistakes in scenarios', { entities: BLOG, dialects: ['sqlite'] }, (database) => {
  const read = (body: Body<Request>) => readFlow(database.dataSource, body, Request);
  const readAll = (...scenarios: (new () => object)[]) =>
    readSuite({ dataSource: database.dataSource, scenarios, modelFiles: [] });

  for (const [body, cause, fix = ''] of MISTAKES) {
    it(`says: ${cause}`, async () => {
      const problems = await problemsOf(read(body));
      expect(problems).to.have.length(1);
      expect(problems[0]?.cause).to.contain(cause);
      expect(problems[0]?.fix ?? '').to.contain(fix);
      expect(problems[0]?.place?.file).to.equal('test/read/scenarios/mistakes.test.ts');
    });
  }

  for (const [body, cause] of UNSUPPORTED) {
    it(`names as unsupported: ${cause}`, async () => {
      const [only] = (await read(body)).model.cases;
      expect(only?.unsupported?.cause).to.contain(cause).and.to.contain('is not supported');
      expect(only?.unsupported?.place?.file).to.equal('test/read/scenarios/mistakes.test.ts');
    });
  }

  it('allows a symbol that only some paths use', async () => {
    const suite = await read(
      ({ input: { id, flag }, db, when }) => when(flag, true) && db.none(Post, { id }),
    );
    expect(suite.model.cases).to.have.length(2);
  });

  it('reports the mistakes of all methods and steps at once, each once, on its own line', async () => {
    @Scenario({ input: Request })
    class Many {
      @Case() steps({ db }: Path) {
        db.none<object>(Post, { first: 1 });
        db.none<object>(Post, { second: 1 });
      }
      @Case() branches({ db }: Path) {
        db.exists(Author);
      }
      @Case() async waits({ db }: Path) {
        await Promise.resolve(db.one(Post));
        throw new Error('unheard');
      }
      @Case() throws() {
        throw new Error('boom');
      }
    }
    const problems = await problemsOf(readAll(Many));
    expect(problems.map(({ cause }) => cause)).to.deep.equal([
      'Many.branches is a @Case, so it cannot branch',
      'Many.waits is async',
      'Many.throws threw Error: boom',
      'Post has no column or relation "first"',
      'Post has no column or relation "second"',
    ]);
    expect(problems.slice(3).map(writtenAt).join()).to.match(/first: 1.*second: 1/);
  });

  it('names classes that are not whole scenarios, and names that are taken', async () => {
    class Unmarked {
      @Case() some() {}
    }
    @Scenario()
    class Empty {}
    @Scenario({ input: undefined })
    class Cyclic extends Unmarked {}
    const twins = [scenarioOf('case', () => {}), scenarioOf<Request>('case', () => {})];
    const noInput = scenarioOf<Request>('case', ({ input }) => input.id);
    const causes = (await problemsOf(readAll(Unmarked, Empty, Cyclic, noInput, ...twins))).map(({ cause }) =>
      cause.replace(/, at .*/, ''),
    );
    expect(causes).to.deep.equal([
      'Unmarked is not a scenario',
      'Empty has no cases',
      'The input of Cyclic is not a class',
      'There is no input "id"',
      'There is already a case "S.m"',
    ]);
  });

  it('refuses a flow that does not repeat itself', async () => {
    let runs = 0;
    const [problem] = await problemsOf(read(({ db }) => runs++ === 0 && db.exists(Post)));
    expect(problem?.cause).to.equal('S.m did not branch the same way twice');
  });

  it('warns of a date from the real clock', async () => {
    const { warnings } = await read(({ db }) =>
      db.none(Token, { expiresAt: LessThan(new Date(1_700_000_000_123)) }),
    );
    expect(warnings.map(({ fix }) => fix).join()).to.contain('now.minus');
  });

  it('refuses or warns of a null in a where, as the data source has TypeORM throw or drop it', async () => {
    const withBehavior = async (behavior: string) =>
      readFlow(
        await database.scratch.open({
          entities: BLOG,
          invalidWhereValuesBehavior: unchecked<never>({ null: behavior }),
        }),
        ({ db }) => db.none<object>(Post, { score: null }),
      );
    expect((await problemsOf(withBehavior('throw')))[0]).to.include({
      cause: 'score is null in a where',
      fix: 'Write IsNull().',
    });
    expect((await withBehavior('ignore')).warnings.map(({ cause }) => cause)).to.include(
      'score is null, so TypeORM drops its condition',
    );
  });
});
