import { expect } from 'chai';
import fc from 'fast-check';
import { verifyGroup } from '../../src/database/verify';
import { demandsOf } from '../../src/model/demands';
import { demandHolds } from '../../src/model/evaluate/steps';
import type { PlainRows } from '../../src/model/plan';
import { readState } from '../../src/model/state';
import { readSuite, type Suite } from '../../src/read/suite';
import { solve } from '../../src/solve/solve';
import { modelOf } from '../read/model-file/support';
import { queries, states, TABLES } from './queries';
import { openReferee, REFEREES, type Referee } from './referee';
import { runs, TIMEOUT } from './runs';

for (const dialect of REFEREES) {
  describe(`whole queries on random rows (${dialect ?? 'a model file'})`, function () {
    this.timeout(TIMEOUT);
    let referee: Referee;
    let base: Suite | undefined;

    before(async () => {
      referee = await openReferee(TABLES, dialect);
      base = dialect && (await readSuite({ dataSource: referee.dataSource, scenarios: [], modelFiles: [] }));
    });
    after(() => referee.drop());

    const read = (searches: readonly (readonly [string, number])[]) => {
      const cases = searches.map(([search, count], at) => ({ name: String(at), steps: [{ search, count }] }));
      return modelOf(dialect ? { cases } : { tables: TABLES, cases }, base?.entities);
    };
    const countsOn = async (rows: PlainRows, searches: readonly string[]) => {
      const counts: number[] = [];
      await referee.rolledBack(async () => {
        await referee.insert(rows);
        for (const search of searches) counts.push((await referee.query(search)).length);
      });
      return counts;
    };

    it('are counted as the database counts them, and are rendered so', async () => {
      let compared = 0;
      const agrees = async (search: string, rows: PlainRows) => {
        const [count = 0] = await countsOn(rows, [search]);
        const model = await read([count, count + 1, Math.max(0, count - 1)].map((each) => [search, each]));
        expect(model.cases[0]!.unsupported).to.equal(undefined);
        const state = readState(rows, model.schema, 0n);
        const [right, ...wrong] = model.cases.map(({ steps }) =>
          demandsOf(steps[0]!, model.dialect).every((demand) =>
            demandHolds(demand, state, new Map(), { now: 0n, dialect: model.dialect }),
          ),
        );
        expect(wrong).to.deep.equal([false, count === 0 && right]);
        if (!right) return;
        compared++;
        if (!base) return;
        const suite = { ...base, model };
        await referee.rolledBack(async (runner) => {
          await referee.insert(rows);
          await verifyGroup(runner, suite, { id: 1, rows, cases: [{ name: '0', inputs: {} }] });
        });
      };
      const settings = runs(250);
      await fc.assert(fc.asyncProperty(queries(dialect), states, agrees), {
        ...settings,
        includeErrorInReport: true,
      });
      // The others have a tie in their order, or depend on rounding.
      expect(compared).to.be.above(0.85 * settings.numRuns);
    });

    it('get states that the database agrees with, and are never called infeasible if they have one', async () => {
      const drawn = fc.sample(fc.tuple(queries(dialect), states), runs(60));
      const searches: [string, number][] = [];
      for (const [search, rows] of drawn) searches.push([search, (await countsOn(rows, [search]))[0]!]);
      const plan = await solve(await read(searches));
      const unsolved = plan.unsolved.map(
        ({ name, reason }) => `${reason}: ${searches[Number(name)]!.join(' gives ')}`,
      );
      expect(unsolved.filter((each) => !each.startsWith('timeout'))).to.deep.equal([]);
      for (const { rows, cases } of plan.groups) {
        const own = cases.map(({ name }) => searches[Number(name)]!);
        const counts = await countsOn(
          rows,
          own.map(([search]) => search),
        );
        const wrong = own.filter(([, count], at) => counts[at] !== count);
        expect(wrong, JSON.stringify([wrong, rows])).to.deep.equal([]);
      }
      expect(unsolved.length, unsolved.join('\n')).to.be.at.most(0.02 * searches.length);
    });
  });
}
