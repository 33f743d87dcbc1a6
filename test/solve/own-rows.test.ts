import { randomUUID } from 'node:crypto';
import { expect } from 'chai';
import fc from 'fast-check';
import { IsNull, LessThan, Like, MoreThan, Not } from 'typeorm';
import type { Path } from '../../src';
import { groupFault } from '../../src/model/evaluate/group';
import { solve } from '../../src/solve/solve';
import { sizeOf } from '../plan/support';
import { problemsOf } from '../read/scenarios/support';
import { describeDatabases } from '../support/databases';
import { CLUB, Club, Fee, Member, Tier } from './club';
import { readCases, solveCases, type Cases } from './support';

const WEEK = 7 * 86_400_000;

describeDatabases('own rows', { entities: CLUB }, (database) => {
  it('are ordinary where their case says nothing, and two steps give two', async () => {
    const { rows, plan } = await solveCases(database.dataSource, {
      admin: ({ db }) => db.some(Member, { where: { role: 'admin' }, relations: { club: true } }),
      banned: ({ db }) => db.some(Member, { banned: true }),
      closed: ({ db }) => db.some(Club, { closed: true, tier: Tier.Gold }),
      pair: ({ db }) => [db.some(Member), db.some(Member)],
      same({ db }) {
        const owner = db.one(Member, { role: 'owner' });
        return [owner, db.one(Member, { email: owner.email })];
      },
      paid: ({ db }) =>
        db.some(Fee, { where: { status: 'paid' }, relations: { member: { club: true }, club: true } }),
      unpaid: ({ db }) => db.some(Fee, { receipt: IsNull() }),
    });
    expect(plan.groups).to.have.length(1);
    expect(rows.admin).to.include({ banned: false, leftAt: null });
    expect(rows.admin.club).to.include({ closed: false, tier: 'basic' });
    expect(rows.banned.role).to.equal('reader');
    expect(rows.pair[0].id).not.to.equal(rows.pair[1].id);
    expect(rows.same[0].id).to.equal(rows.same[1].id);
    expect(rows.paid.receipt).to.be.a('number');
    expect(rows.paid.member.club.id).to.equal(rows.paid.club.id);
    expect(rows.unpaid.status).to.equal('open');
  });

  it('hold what `set` gives them, and no other case gets it', async () => {
    const settings = { seats: 5, theme: 'dark' as const, contact: { email: 'a@example.com' }, tags: ['x'] };
    const { rows } = await solveCases(database.dataSource, {
      dark: ({ db }) => db.some(Club, { set: { settings } }),
      plain: ({ db }) => db.some(Club),
      secret: ({ db }) =>
        db.some(Member, { where: { banned: true }, set: { secret: ({ faker }) => faker.string.alpha(9) } }),
      none: ({ db }) => db.some(Member, { banned: true }),
    });
    expect(rows.dark.settings).to.deep.equal(settings);
    expect(rows.plain.settings.theme).to.equal('light');
    expect(rows.secret.secret).to.match(/^[a-z]{9}$/i);
    expect(rows.none.secret).to.equal(null);
  });
});

describeDatabases('own rows in the planner', { entities: CLUB, dialects: ['sqlite'] }, (database) => {
  const cases: Cases = {
    admin: ({ db }) => db.some(Member, { role: 'admin' }),
    banned: ({ db }) => db.some(Member, { banned: true }),
  };

  it('are the same together as alone', async () => {
    const tests: Record<string, (path: Path) => unknown>[] = [
      { role: () => 'admin' },
      { role: () => Not('reader') },
      { banned: () => true },
      { points: () => MoreThan(900) },
      { points: () => LessThan(0) },
      { secret: () => Like('s%') },
      { leftAt: () => Not(IsNull()) },
      { createdAt: ({ now }) => LessThan(now.minus({ weeks: 2 })) },
      { club: () => ({ closed: true }) },
      { club: () => ({ tier: Tier.Gold }) },
    ];
    const filters = fc.array(
      fc.subarray(tests, { maxLength: 2 }).map((some) => Object.assign({}, ...some)),
      { minLength: 2, maxLength: 5 },
    );
    const openTraits = (
      { role, banned, points, secret, leftAt, createdAt, club }: Member,
      filter: object,
    ) => {
      const all = {
        role,
        banned,
        points,
        secret,
        leftAt,
        createdAt: Date.now() - +createdAt < WEEK,
        club: [club.closed, club.tier],
      };
      return Object.entries(all).filter(([name]) => !(name in filter));
    };
    const caseOf = (filter: (typeof tests)[number]) => (path: Path) => {
      const where = Object.fromEntries(Object.entries(filter).map(([name, test]) => [name, test(path)]));
      return path.db.some(Member, { where, relations: { club: true } });
    };
    await fc.assert(
      fc.asyncProperty(filters, async (some) => {
        const together = await solveCases(
          database.dataSource,
          Object.fromEntries(some.map((each, at) => [at, caseOf(each)])),
        );
        for (const [at, filter] of some.entries()) {
          const { rows } = await solveCases(database.dataSource, { alone: caseOf(filter) });
          expect(openTraits(together.rows[at], filter)).to.deep.equal(openTraits(rows.alone, filter));
        }
      }),
      { seed: 1, numRuns: 12 },
    );
  });

  it('keep their defaults in a count, and have times of their own, in order', async () => {
    const { plan } = await solveCases(database.dataSource, {
      ...cases,
      five: ({ db }) => db.count(Member, { points: 7 }, 5),
      old: ({ db, now }) => db.some(Member, { createdAt: LessThan(now.minus({ days: 30 })) }),
    });
    const members = plan.groups[0]?.rows.member ?? [];
    const counted = members.filter(({ points }) => points === 7);
    expect(counted.map(({ banned }) => banned)).to.deep.equal([false, false, false, false, false]);
    expect(new Set(members.map(({ createdAt }) => createdAt)).size).to.equal(members.length);
  });

  it('give way to the fewest rows if asked, and a stored plan stays as it is until a case is added', async () => {
    const { plan: fewest } = await solveCases(database.dataSource, cases, { ownRows: false });
    expect(sizeOf(fewest)).to.deep.equal({ states: 1, rows: 2 });
    const options = { previous: fewest, changed: new Set(['any']) };
    const { plan, rows } = await solveCases(
      database.dataSource,
      { ...cases, any: ({ db }) => db.some(Member) },
      options,
    );
    expect(plan.groups[0]?.rows.member?.[0]).to.deep.equal(fewest.groups[0]?.rows.member?.[0]);
    expect([rows.admin.id, rows.any.role, rows.any.banned]).to.deep.equal([rows.banned.id, 'reader', false]);
  });

  it('are found by the solver too', async () => {
    const set: Cases = { set: ({ db }) => db.some(Club, { set: { settings: { seats: 1 } } }) };
    const { rows } = await solveCases(database.dataSource, { ...cases, ...set }, { construct: false });
    expect([rows.admin.banned, rows.banned.role, rows.set.settings]).to.deep.equal([
      false,
      'reader',
      { seats: 1 },
    ]);
  });

  it('keep a set value that differs on every run', async () => {
    const salted: Cases = { salted: ({ db }) => db.some(Member, { set: { secret: () => randomUUID() } }) };
    const { plan, rows } = await solveCases(database.dataSource, salted);
    const { model } = await readCases(database.dataSource, salted);
    expect(groupFault(plan.groups[0]!, model, BigInt(Date.now()))).to.equal(undefined);
    const again = await solveCases(
      database.dataSource,
      { ...salted, ...cases },
      { previous: plan, changed: new Set(Object.keys(cases)) },
    );
    expect(again.rows.salted.secret).to.equal(rows.salted.secret);
  });

  it('get a near miss under another owner, in few states', async () => {
    const scoped: Cases = {
      ...cases,
      scoped({ db }) {
        const club = db.some(Club);
        return db.one(Member, { club, email: 'ada@example.com' });
      },
    };
    const { plan } = await solveCases(database.dataSource, scoped, { boundary: true });
    const twins = plan.groups[0]?.rows.member?.filter(({ email }) => email === 'ada@example.com') ?? [];
    expect([plan.groups.length, new Set(twins.map(({ clubId }) => clubId)).size]).to.deep.equal([1, 2]);
  });

  it('take at most three times the states on their boundaries', async () => {
    const atLeast = [1, 2, 3, 4, 5].map((least): [number, Cases[string]] => [
      least,
      ({ db }) => db.count(Member, { points: MoreThan(5) }, MoreThan(least)),
    ]);
    const { model } = await readCases(database.dataSource, Object.fromEntries(atLeast));
    const plan = await solve(model, { boundary: true });
    expect(plan.groups.length).to.be.within(1, 3);
    expect(plan.groups[0]?.rows.member?.map(({ points }) => points)).to.include.members([5, 6]);
  });

  it('have values of their declared types, and names that agree', async () => {
    const generate = ({ row }: { row: Record<string, unknown> }) =>
      `${String(row.lastName)}/${String(row.points)}`;
    const { rows } = await solveCases(
      database.dataSource,
      {
        other: ({ db }) =>
          db.some(Member, { where: { role: Not('reader'), points: 41 }, relations: { club: true } }),
      },
      {},
      { columns: { 'Member.secret': { generate } } },
    );
    const { role, firstName, lastName, email, secret, club } = rows.other;
    expect(role).to.be.oneOf(['admin', 'owner']);
    expect(email).to.equal(`${firstName}.${lastName.replace(/\W/g, '')}@example.com`.toLowerCase());
    expect(secret).to.equal(`${lastName}/41`);
    expect(club.settings).to.have.keys('seats', 'theme', 'contact', 'tags');
    expect(club.settings.seats).to.be.a('number');
    expect(club.settings.contact).to.have.keys('email');
  });

  it('come one for each entry of a table', async () => {
    const { rows } = await solveCases(database.dataSource, {
      role: ({ db, each }) =>
        db.some(Member, { role: each({ boss: 'owner', helper: 'admin' }), points: each([1, 2]) }).role,
    });
    expect(rows).to.deep.equal({
      'role/boss/1': 'owner',
      'role/boss/2': 'owner',
      'role/helper/1': 'admin',
      'role/helper/2': 'admin',
    });
  });

  const mistakes: [string, Cases[string]][] = [
    ['has no column "pints" to set', ({ db }) => db.some(Member, { set: { pints: 1 } as object })],
    ['set is given the relation club', ({ db }) => db.some(Member, { set: { club: {} } })],
    ['set takes known values', ({ db }) => db.some(Member, { set: { points: MoreThan(1) as never } })],
    [
      'The value set for secret is out of range',
      ({ db }) => db.some(Member, { set: { secret: 'x'.repeat(81) } }),
    ],
    ['db.none finds no row to set', ({ db }) => db.none(Member, { set: { points: 1 } })],
    ['each is given no entry', ({ each }) => each({})],
  ];
  for (const [cause, body] of mistakes) {
    it(`refuse a mistake: ${cause}`, async () => {
      const [problem] = await problemsOf(readCases(database.dataSource, { body }));
      expect(problem?.cause).to.contain(cause);
    });
  }
});
