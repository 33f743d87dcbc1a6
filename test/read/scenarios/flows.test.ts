import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { IsInt } from 'class-validator';
import { Between, In, IsNull, LessThan, MoreThan, Not } from 'typeorm';
import { Case, Flow, Scenario, type Path } from '../../../src';
import { searchesOf } from '../../../src/model/case';
import { readSuite } from '../../../src/read/suite';
import { describeDatabases } from '../../support/databases';
import { Author, BLOG, Post } from './blog';
import { problemsOf, readFlow, type Body } from './support';

class Request {
  @IsInt() id!: number;
  @IsInt() limit!: number;
}

describeDatabases('reading cases and flows', { entities: BLOG, dialects: ['sqlite'] }, (database) => {
  const casesOf = async (body: Body<Request>) =>
    (await readFlow(database.dataSource, body, Request)).model.cases;

  it('finds every path, and names it by its branches', async () => {
    const cases = await casesOf(({ input, db, when }) => {
      const author = db.findOne(Author, { id: input.id });
      if (!author || when(author.age, IsNull())) return;
      if (db.exists(Post, { author }, 'published')) when(author.age, LessThan(input.limit));
    });
    expect(cases.map(({ name }) => name)).to.deep.equal([
      'S.m/Author found/author.age is null',
      'S.m/Author found/author.age is not null/published/author.age < input.limit',
      'S.m/Author found/author.age is not null/published/author.age >= input.limit',
      'S.m/Author found/author.age is not null/not published',
      'S.m/no Author',
    ]);
    expect(cases[4]?.path).to.deep.equal({ flow: 'S.m', branches: ['no Author'] });
  });

  it('gives each step its text, file and line', async () => {
    const [only] = await casesOf(({ input, db, guard }) => {
      guard(input.id, Not(In([1, 2])));
      db.count(Post, { score: MoreThan(input.limit.plus(1)) }, 3);
    });
    const [first, second] = only?.steps ?? [];
    expect([first?.text, second?.text]).to.deep.equal([
      'input.id is not In([1, 2])',
      'db.count(Post, { score: MoreThan(input.limit.plus(1)) }) = 3',
    ]);
    const lines = readFileSync(first?.place?.file ?? '', 'utf8').split('\n');
    expect(lines[(first?.place?.line ?? 0) - 1]).to.contain('guard(input.id, Not');
    expect(second?.place?.line).to.equal((first?.place?.line ?? 0) + 1);
  });

  it('captures only the fields that are used, and the key of a returned row', async () => {
    const [only] = await casesOf(({ input, db, guard }) => {
      db.one(Author, { age: 1 });
      const pinned = db.one(Author, { id: input.id });
      const post = db.one(Post, { author: pinned });
      guard(post.score, MoreThan(1));
      return { pinned, post };
    });
    const captured = searchesOf(only?.steps ?? []).map(({ captures }) => captures?.map(({ input }) => input));
    expect(captured).to.deep.equal([undefined, undefined, ['post.score', 'post.id']]);
    expect(only?.inputs.filter((input) => !input.captured).map(({ name }) => name)).to.deep.equal([
      'id',
      'limit',
    ]);
  });

  it('turns a test of a count into the counts of searches', async () => {
    const [only] = await casesOf(({ db }) => db.count(Post, {}, Between(2, 4)));
    expect(searchesOf(only?.steps ?? []).map(({ count }) => count.op)).to.deep.equal(['>=', '<=']);
    expect(only?.inputs).to.have.length(2);
  });

  it('is not changed by what happens to a filter or a query after its use', async () => {
    const [only] = await casesOf(({ db }) => {
      const where = { score: 1 };
      const query = db.query(Post, 'p').where('p.id = 1');
      db.none(Post, where);
      query.none();
      where.score = 2;
      query.andWhere('p.id = 2').none();
    });
    expect(only?.steps.map(({ text }) => text)).to.deep.equal([
      'db.none(Post, { score: 1 })',
      'db.none(Post p WHERE p.id = 1)',
      'db.none(Post p WHERE p.id = 1 AND p.id = 2)',
    ]);
  });

  it('reads inherited methods under the name that the scenario gives', async () => {
    class Base {
      @Case() empty({ db }: Path) {
        db.none(Post);
      }
    }
    @Scenario({ name: 'Blog' })
    class Derived extends Base {
      @Flow() any({ db }: Path) {
        return db.exists(Post);
      }
    }
    const suite = await readSuite({
      dataSource: database.dataSource,
      scenarios: [Derived, Derived],
      modelFiles: [],
    });
    expect(suite.model.cases.map(({ name }) => name)).to.deep.equal([
      'Blog.empty',
      'Blog.any/Post found',
      'Blog.any/no Post',
    ]);
    expect(suite.casesOf(Derived, 'any')).to.have.length(2);
    expect(() => suite.casesOf(Derived, 'emty')).to.throw('Did you mean "empty"?');
    expect(() => suite.casesOf(Base, 'empty')).to.throw('Base is not among the scenarios');
  });

  for (const [title, body] of Object.entries<Body<Request>>({
    'too many paths': ({ input, when }) => Array.from({ length: 14 }, (_, n) => when(input.id, n)),
    'a loop with no end': ({ input, when }) => {
      while (when(input.id, 1));
    },
  })) {
    it(`refuses ${title}, and names the limit`, async () => {
      const [problem] = await problemsOf(casesOf(body));
      expect(problem?.cause).to.equal('S.m has more than 10,000 paths, which is the limit');
    });
  }
});
