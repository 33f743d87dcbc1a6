import { expect } from 'chai';
import { Brackets, In, LessThan, MoreThan, Not, Raw } from 'typeorm';
import type { Model } from '../../src/model/case';
import type { Plan } from '../../src/model/plan';
import { fingerprintOf, isWrittenAsStored } from '../../src/project/fingerprint';
import { Author, BLOG, Post } from '../read/scenarios/blog';
import { readFlow, type Body } from '../read/scenarios/support';
import { describeDatabases } from '../support/databases';

const EMPTY: Plan = { groups: [], unsolved: [], lowerBound: 0, perCaseRows: 0, cutShort: false };

/** Every form that a scenario can take. */
const everything: Body = ({ db, guard, constant, today }) => {
  const post = db.one(Post, {
    title: In(['a', 'b']),
    score: Not(LessThan(constant(1).plus(2))),
    draft: true,
  });
  db.none(Post, { publishedOn: LessThan(today.minus({ weeks: 1 })), score: Raw((score) => `${score} > 1`) });
  db.some(Author, {
    where: { deletedAt: MoreThan(new Date(0)), name: post.title.lower() },
    withDeleted: true,
  });
  db.query(Post, 'p')
    .innerJoin('p.author', 'a', 'a.age > :age', { age: 30 })
    .where(new Brackets((inner) => inner.where('p.score = 1').orWhere('p.score = 2')))
    .some();
  guard(post.score.orElse(0), MoreThan(db.count(Author)));
  guard(db.count(Post), LessThan(9));
};

const digestsOf = (model: Model) => [...fingerprintOf(model, EMPTY).cases.values()];

describeDatabases("the digests of a scenario's case", { entities: BLOG }, (database) => {
  const read = async (body: Body) => (await readFlow(database.dataSource, body)).model;

  it('stay as committed plans hold them, on every dialect', async () => {
    const model = await read(everything);
    expect(model.cases[0]?.unsupported).to.equal(undefined);
    expect(digestsOf(model)).to.deep.equal(['1e9787ffc1a381f0']);
  });

  it('may be those of the first release, which a new plan keeps for a case that has not changed', async () => {
    const model = await read(everything);
    const old = { ...fingerprintOf(model, EMPTY), cases: new Map([['S.m', '8e1a19d6f42522ad']]) };
    expect(isWrittenAsStored(model.cases[0]!, old)).to.equal(true);
    expect(fingerprintOf(model, EMPTY, old).cases).to.deep.equal(old.cases);
    const edited = await read(({ db }) => db.none(Post));
    expect(fingerprintOf(edited, EMPTY, old).cases).to.deep.equal(fingerprintOf(edited, EMPTY).cases);
  });

  it('do not depend on how steps and problems are worded', async () => {
    const model = await read(everything);
    const plan: Plan = { ...EMPTY, unsolved: [{ name: 'S.m', reason: 'unsupported', detail: '' }] };
    const worded = (text: string) => {
      const cases = model.cases.map((each) => ({
        ...each,
        steps: each.steps.map((step) => ({ ...step, text })),
        unsupported: { cause: text },
      }));
      return fingerprintOf({ ...model, cases }, plan);
    };
    expect(worded('one way')).to.deep.equal(worded('another'));
  });

  it('differ after any edit', async () => {
    const bodies: Body[] = [
      ({ db }) => db.none(Post, { title: '1' }),
      ({ db }) => db.none(Post, { title: '2' }),
      ({ db }) => db.none(Post, { title: 'a b' }),
      ({ db }) => db.none(Post, { title: 'a  b' }),
      ({ db }) => db.none(Post, { title: Not('1') }),
      ({ db }) => db.some(Post, { title: '1' }),
      ({ db }) => db.none(Post, { score: 1 }),
      ({ db }) => db.none(Author),
      ({ db }) => db.none(Author, { withDeleted: true }),
      ({ db }) => db.query(Post, 'p').where('p.score = :n', { n: 1 }).none(),
      ({ db }) => db.query(Post, 'p').where('p.score = :n', { n: 2 }).none(),
      ({ db, guard }) => guard(db.count(Post), 1),
      ({ db, guard }) => guard(db.count(Author), 1),
    ];
    const digests = new Set<string>();
    for (const body of bodies) digests.add(digestsOf(await read(body)).join());
    expect(digests.size).to.equal(bodies.length);
  });
});
