import { expect } from 'chai';
import { withSession } from '../../src/plan/session';
import { disprove } from '../../src/plan/single-goal';
import { solve } from '../../src/solve/solve';
import { FAMILIES } from './families';
import { NOW } from './plant';
import { assertOnPlanted, TIMEOUT } from './runs';

describe('random models with a planted solution', function () {
  this.timeout(TIMEOUT);

  for (const [title, family] of Object.entries(FAMILIES)) {
    it(`have every case solved, and a lower bound that the solution meets: ${title}`, async () => {
      await assertOnPlanted(family, 1, async (model, { cases }) => {
        for (const construct of [true, false]) {
          const { unsolved, lowerBound } = await solve(model, { jobs: 1, now: NOW, construct });
          expect(unsolved, JSON.stringify({ construct, unsolved })).to.deep.equal([]);
          expect(lowerBound).to.be.at.most(new Set(cases.map(({ solution }) => solution.state)).size);
        }
      });
    });

    // The planner asks for a proof only once its search has failed, so a wrong one would seldom show above.
    it(`have no proof against a case, nor against two of one state: ${title}`, async () => {
      await assertOnPlanted({ ...family, states: 1, cases: 2 }, 1, (model) =>
        withSession(model, { jobs: 1, now: NOW }, async ({ goals, planner }) => {
          const sets = [...goals.map((goal) => [goal]), goals];
          expect(await disprove(sets, planner)).to.deep.equal(sets.map(() => false));
        }),
      );
    });
  }
});
