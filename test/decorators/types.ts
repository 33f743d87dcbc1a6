// `npm run typecheck` is this file's test: each expected error must occur, and no other.
import { Between, In, IsNull, LessThan, Like, MoreThan, Not } from 'typeorm';
import type { CaseName } from '../../decorators/scenario';
import { Case, Flow, Scenario, type Given, type Path } from '../../src';
import { Author, Post, Token } from '../read/scenarios/blog';

class Request {
  id!: number;
  name!: string;
  flag!: boolean;
  ids!: number[];
  page?: number;
}

@Scenario({ input: Request })
export class Typed {
  @Case()
  right({ input, db, guard, now, today, text, constant }: Path<Request>) {
    const author = db.one(Author, { id: In(input.ids), address: { city: input.name }, age: input.page });
    const post = db.one(Post, [
      { author, publishedOn: LessThan(today) },
      { tags: { label: Like(text`${input.name}%`) } },
    ]);
    db.none(Token, { where: { expiresAt: MoreThan(now.minus({ days: input.id })) }, withDeleted: true });
    db.count(Post, { author: Not(author), score: Between(constant(1), input.id) }, LessThan(author.age));
    guard(post.author.badge.level.plus(1), Not(IsNull()));
    guard(post.score.orElse(0), author.name.length());
    guard(db.one(Token).role, 'editor');
    return { author, posts: [post], age: author.age };
  }

  @Flow()
  paths({ input, db, when }: Path<Request>) {
    const author = db.findOne(Author, { id: input.id });
    if (!author) return { result: 'unknown' } as const;
    return when(input.flag, true) ? ({ result: 'found', author } as const) : ({ result: 'hidden' } as const);
  }

  @Flow()
  wrong({ input, db, guard, now }: Path<Request>) {
    // @ts-expect-error -- no such column
    db.one(Author, { nmae: 'a' });
    // @ts-expect-error -- no such column in a relation
    db.one(Post, { author: { nmae: 'a' } });
    // @ts-expect-error -- no such input
    db.one(Author, { id: input.di });
    // @ts-expect-error -- text for a number
    db.one(Author, { id: input.name });
    // @ts-expect-error -- text for a number, inside an operator
    db.one(Author, { age: MoreThan(input.name) });
    // @ts-expect-error -- not a member of the enum
    db.one(Token, { role: 'owner' });
    // @ts-expect-error -- a row of another entity
    db.one(Post, { author: db.one(Token) });
    // @ts-expect-error -- a count is a number
    db.count(Post, {}, MoreThan('3'));
    // @ts-expect-error -- a number against text
    guard(input.id, LessThan(input.name));
    // @ts-expect-error -- no such field
    guard(db.one(Author).nmae, 'a');
    // @ts-expect-error -- the row may be missing
    guard(db.findOne(Author).name, 'a');
    // @ts-expect-error -- a time moves by a duration
    now.plus(1);
    // @ts-expect-error -- a number has no letter case
    input.id.lower();
    // @ts-expect-error -- a symbol is no number
    if (input.id > 5) return;
    // @ts-expect-error -- a symbol equals no text
    if (input.name === 'a') return;
    // @ts-expect-error -- a symbol is always truthy
    if (input.flag) return;
  }

  // @ts-expect-error -- a case takes one path
  @Case()
  twoArguments(_path: Path, _other: number) {}
}

type Same<A, B> = [A, B] extends [B, A] ? true : false;
type Expect<Holds extends true> = Holds;

export type Checks = [
  Expect<Same<CaseName<Typed>, 'right' | 'paths' | 'wrong'>>,
  Expect<Same<Given<Typed, 'right'>['input'], Request>>,
  Expect<Same<Given<Typed, 'right'>['rows'], { author: Author; posts: Post[]; age: number | null }>>,
  Expect<Same<Given<Typed, 'paths'>['outcome']['result'], 'unknown' | 'found' | 'hidden'>>,
  Expect<Same<Extract<Given<Typed, 'paths'>['outcome'], { result: 'found' }>['author'], Author>>,
];
