import { expect } from 'chai';
import {
  ArrayMaxSize,
  ArrayMinSize,
  IsDateString,
  IsInt,
  IsOptional,
  IsString,
  Max,
  Min,
} from 'class-validator';
import { Between, In, IsNull, LessThan, Like, MoreThan, MoreThanOrEqual, Not } from 'typeorm';
import { Range } from '../../../src';
import { solve } from '../../../src/solve/solve';
import { describeDatabases } from '../../support/databases';
import { Author, Badge, BLOG, Issue, Post, Tag, Token } from './blog';
import { eachPath, Nothing } from './each-path';
import { readFlow } from './support';

describeDatabases('scenarios, solved and loaded', { entities: BLOG }, (database) => {
  it('gives inputs the types of the columns that they meet, in find options and in SQL', async () => {
    class Bare {
      id!: string;
      @IsString() role!: 'reader' | 'editor';
      @IsString() serial!: string;
      @IsString() day!: string;
      @Min(0) credit!: number;
      @Min(0) uses!: number;
      flag!: boolean;
    }
    await eachPath(
      database,
      Bare,
      ({ input, db, guard }) => {
        db.none(Token, { id: input.id, role: input.role, serial: input.serial, uses: LessThan(input.uses) });
        db.query(Token, 't')
          .where('t.credit = :credit AND t.credit > 1 AND t.credit < 2', { credit: input.credit })
          .one();
        db.query(Post, 'p').where(':day < p.publishedOn', { day: input.day }).some();
        guard(input.flag, true);
      },
      ({ input }) => {
        expect(input).to.be.instanceOf(Bare);
        expect(input.id).to.match(/^[\da-f-]{36}$/);
        expect(input.role).to.be.oneOf(['reader', 'editor']);
        expect(input.serial).to.match(/^-?\d+$/);
        expect(input.day).to.match(/^\d{4}-\d\d-\d\d$/);
        expect(input.credit).to.be.above(1).and.below(2);
        expect(input.uses % 1).to.equal(0);
        expect(input.flag).to.equal(true);
      },
    );
  });

  it('types an input on a path that does not search with it', async () => {
    class Lookup {
      @IsString() id!: string;
      @IsInt() tries!: number;
    }
    await eachPath(
      database,
      Lookup,
      ({ input, db, when }) => when(input.tries, MoreThan(3)) || db.none(Token, { id: input.id }),
      ({ input }) => expect(input.id).to.have.length(36),
    );
  });

  it('feeds a found row to later searches, also by a composite key and through its relations', async () => {
    await eachPath(
      database,
      Nothing,
      ({ db, guard }) => {
        const issue = db.one(Issue, { pages: 32 });
        db.count(Post, { issue }, 2);
        const post = db.one(Post, { issue, draft: true });
        guard(post.author.badge.level, 7);
        db.some(Post, { author: Not(post.author) });
        const badge = db.one(Badge, { level: 9 });
        guard(badge.author.age, 40);
        return { issue, post, author: post.author, owner: badge.author, level: [post.author.badge.level] };
      },
      async ({ outcome: { issue, post, author, owner, level }, manager }) => {
        expect(issue).to.be.instanceOf(Issue).and.to.include({ pages: 32 });
        const loaded = await manager.findOneOrFail(Post, {
          where: { id: post.id },
          relations: { issue: true, author: { badge: true } },
        });
        expect(loaded.issue).to.deep.equal(issue);
        expect([loaded.author?.id, loaded.author?.badge?.level, ...level, owner.age]).to.deep.equal([
          author.id,
          7,
          7,
          40,
        ]);
      },
    );
  });

  it('branches on a relation that is not set, and sends NULL down the other branch of a comparison', async () => {
    await eachPath(
      database,
      Nothing,
      ({ db, when, guard }) => {
        const post = db.one(Post, { title: 'a', score: IsNull() });
        guard(post.score.orElse(4), 4);
        const author = db.one(Author, { age: IsNull() });
        return { orphan: when(post.author, IsNull()), author: post.author, name: author.name };
      },
      ({ outcome }) => expect(outcome.author === null).to.equal(outcome.orphan),
    );
    const { model } = await readFlow(database.dataSource, ({ db, when }) =>
      when(db.one(Post, { score: IsNull() }).score, LessThan(3)),
    );
    expect((await solve(model, { jobs: 1 })).unsolved.map(({ name }) => name)).to.deep.equal([
      'S.m/post.score < 3',
    ]);
  });

  it('loads the relations that a search names, without their soft-deleted rows', async () => {
    await eachPath(
      database,
      Nothing,
      ({ db }) => {
        const post = db.some(Post, { where: { title: 'Tides' }, relations: { tags: true } });
        db.count(Tag, { posts: post }, 1);
        db.count(Tag, { where: { posts: post }, withDeleted: true }, 2);
        return post;
      },
      ({ outcome }) => expect(outcome.tags.map(({ deletedAt }) => deletedAt)).to.deep.equal([null]),
    );
  });

  it('gives a time as a string that divides the rows alike, sent as it is or as a Date', async () => {
    class Period {
      @IsDateString() since!: string;
    }
    await eachPath(
      database,
      Period,
      ({ input: { since }, db, now }) => {
        db.count(Token, { expiresAt: MoreThan(now) }, 2);
        db.query(Token, 'token').where('token.expiresAt >= :since', { since }).one();
      },
      async ({ input, manager }) =>
        expect(await manager.countBy(Token, { expiresAt: MoreThanOrEqual(new Date(input.since)) })).to.equal(
          1,
        ),
    );
  });

  it('computes with counts, inputs and fields', async () => {
    class Order {
      @IsInt() @Range(1, 9) extra!: number;
    }
    await eachPath(
      database,
      Order,
      ({ input, db, guard, constant }) => {
        const [drafts, live] = [db.count(Post, { draft: true }), db.count(Post, { draft: false })];
        guard(drafts.plus(live), 5);
        guard(drafts, MoreThan(live));
        guard(live, Between(constant(1), input.extra));
        guard(':extra % 4 = 3 AND :extra > :drafts', { extra: input.extra, drafts });
        const { credit } = db.one(Token, { credit: '2.50' });
        return { drafts, half: input.extra.dividedBy(2), left: credit.minus(1) };
      },
      async ({ input, outcome, manager }) => {
        expect([input.extra, await manager.count(Post)]).to.deep.equal([7, 5]);
        expect(outcome).to.include({ drafts: await manager.countBy(Post, { draft: true }), half: 3.5 });
        expect(Number(outcome.left)).to.equal(1.5);
      },
    );
  });

  it('solves an input as a transformed column holds it, and hands it over as the entity does', async () => {
    class Budget {
      @Min(10) @Max(11) price!: number;
      @IsString() owner!: string;
    }
    await eachPath(
      database,
      Budget,
      ({ input, db, guard }) => {
        guard(input.price, MoreThan(10.5));
        guard(db.one(Post, { price: LessThan(input.price) }).price, MoreThan(10.75));
        return { token: db.one(Token, { owner: input.owner }) };
      },
      async ({ input, outcome, manager }) => {
        expect(input.price).to.be.within(10.77, 11);
        expect(await manager.countBy(Post, { price: Between(10.76, input.price - 0.01) })).to.equal(1);
        expect(outcome.token.owner).to.equal(input.owner);
      },
    );
  });

  it('takes lists, patterns, optional inputs and time relative to now', async () => {
    class Search {
      @ArrayMinSize(3) @ArrayMaxSize(5) @IsInt({ each: true }) ids!: number[];
      @IsString() @Range(2, 5) prefix!: string;
      @IsOptional() @IsInt() score?: number;
      @IsOptional() @IsInt() page?: number;
      @IsInt() @Range(25, 30) days!: number;
    }
    await eachPath(
      database,
      Search,
      ({ input, db, guard, text, now }) => {
        db.count(Post, { id: In(input.ids), title: Like(text`${input.prefix}%`) }, 3);
        db.query(Author, 'a').where('a.id IN (:...ids)', { ids: input.ids }).none();
        db.none(Post, { score: input.score });
        guard(input.page, IsNull());
        return db.one(Token, {
          expiresAt: Between(now.minus({ days: input.days }), now.minus({ hours: 36 })),
        });
      },
      async ({ input, outcome, manager }) => {
        expect(await manager.countBy(Post, { id: In(input.ids), title: Like(`${input.prefix}%`) })).to.equal(
          3,
        );
        expect(input.score).to.be.a('number');
        expect(input).not.to.have.property('page');
        expect((Date.now() - outcome.expiresAt.getTime()) / 86_400_000).to.be.within(1.5, input.days);
      },
    );
  });
});
