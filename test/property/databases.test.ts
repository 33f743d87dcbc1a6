import { expect } from 'chai';
import { loadGroup } from '../../src/database/load';
import type { DialectName } from '../../src/model/semantics';
import { solve } from '../../src/plan/solve';
import { readModelFiles } from '../../src/read/model-file';
import { readSuite } from '../../src/read/suite';
import { withFiles } from '../read/model-file/support';
import { expectCasesToHold } from './holds';
import { FIELDS, models, type ModelJson } from './models';
import { openReferee, REFEREES, type Referee } from './referee';
import { assertOnModels, TIMEOUT } from './runs';

const SIZE = { fields: FIELDS, rows: 99, tables: 3, columns: 4, inputs: 2, cases: 6 };

/** Gives the number of cases that were solved. */
async function solveAndCount(json: ModelJson, dialect: DialectName | undefined, referee: Referee) {
  const { dataSource } = referee;
  const { suite, model } = await withFiles([json], async (modelFiles) => {
    const read = dialect && (await readSuite({ dataSource, scenarios: [], modelFiles }));
    return { suite: read, model: read?.model ?? (await readModelFiles(modelFiles)) };
  });
  const { groups, unsolved } = await solve(model, { jobs: 1 });
  const placed = groups.flatMap(({ cases }) => cases);
  expect([...placed, ...unsolved].map(({ name }) => name)).to.have.members(
    json.cases.map(({ name }) => name),
  );

  for (const group of groups) {
    await referee.rolledBack(async (runner) => {
      await (suite ? loadGroup(runner, suite, group) : referee.insert(group.rows));
      await expectCasesToHold(group, json, referee);
    });
  }
  return placed.length;
}

for (const dialect of REFEREES) {
  describe(`random models (${dialect ?? 'a model file'})`, function () {
    this.timeout(TIMEOUT);

    it('get states that the database takes, and on which it counts what each case says', async () => {
      let [solved, written] = [0, 0];
      await assertOnModels(models(SIZE, dialect), 6, async (json) => {
        const referee = await openReferee(json.tables, dialect);
        solved += await solveAndCount(json, dialect, referee).finally(() => referee.drop());
        written += json.cases.length;
      });
      expect(solved).to.be.above(written / 4);
    });
  });
}
