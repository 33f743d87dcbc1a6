import { expect } from 'chai';
import { seed } from '../../src';
import { inlineScenario } from '../../decorators/scenario';
import { problemsOf } from '../read/scenarios/support';
import { CLUB, Club, Member, Tier } from '../solve/club';
import { readCases, solveCases, type Cases } from '../solve/support';
import { describeDatabases } from '../support/databases';

const CASES: Cases = {
  anyone: ({ db }) => db.some(Member, { relations: { club: true } }),
  guest: ({ db }) =>
    db.some(Member, { where: { club: db.one(Club, { name: 'guests' }) }, relations: { club: true } }),
  alone: ({ db }) => db.count(Club, {}, 1),
};

describeDatabases('an extended table', { entities: CLUB, fresh: true }, (database) => {
  const extend = ['Club'];
  const boot = (name = 'default') =>
    database.dataSource.manager.save(Club, { name, tier: Tier.Gold, settings: {} });
  const names = async () =>
    (await database.dataSource.manager.find(Club, { order: { id: 'ASC' } })).map(({ name }) => name);

  it("keeps the application's rows, which are the parents that no case names", async () => {
    await boot();
    const { rows, plan } = await solveCases(database.dataSource, CASES, {}, { extend });
    expect([rows.anyone.club.name, rows.guest.club.name]).to.deep.equal(['default', 'guests']);
    expect(plan.groups.flatMap((group) => group.rows.club ?? []).map(({ name }) => name)).to.deep.equal([
      'guests',
    ]);
    const bySolver = await solveCases(
      database.dataSource,
      { guest: CASES.guest! },
      { construct: false, ownRows: false },
      { extend },
    );
    expect(bySolver.rows.guest.club.id).to.be.above(1);
  });

  it('is seeded again with no reset, and loses only the rows that were seeded', async () => {
    await boot();
    const scenarios = Object.entries(CASES).map(([name, body]) => inlineScenario(name, body, {}));
    const seedCase = (name: string, reset?: boolean) =>
      seed(database.dataSource, { scenarios, extend, case: name, reset });
    await seedCase('guest');
    await seedCase('guest');
    expect(await names()).to.deep.equal(['default', 'guests']);
    await seedCase('alone', true);
    expect(await names()).to.deep.equal(['default']);
    await boot('later');
    await seedCase('guest', true);
    expect(await names()).to.deep.equal(['default', 'later', 'guests']);
  });

  it('must not refer to rows that seeding replaces', async () => {
    const member = {
      firstName: 'A',
      lastName: 'B',
      email: 'c',
      role: 'admin' as const,
      points: 0,
      club: await boot(),
    };
    await database.dataSource.manager.save(Member, member);
    const [problem] = await problemsOf(readCases(database.dataSource, {}, { extend: ['Member'] }));
    expect(problem?.fix).to.equal('Add "club" to extend.');
  });
});
