import { expect } from 'chai';
import { loadGroup } from '../../src/database/load';
import type { DialectName } from '../../src/model/semantics';
import { solve } from '../../src/solve/solve';
import { readModelFiles } from '../../src/read/model-file';
import { readSuite } from '../../src/read/suite';
import { withFiles } from '../read/model-file/support';
import { expectCasesToHold } from './holds';
import { FIELDS, type ModelJson } from './models';
import { modelFileOf } from './plant';
import { openReferee, REFEREES, type Referee } from './referee';
import { assertOnPlanted, TIMEOUT } from './runs';

const SIZE = { fields: FIELDS, rows: 99, tables: 3, columns: 4, inputs: 2, cases: 6, states: 2 };

/** As the test servers have them. MariaDB's and MySQL's agree on all of `VALUES`. */
const COLLATIONS = { sqlite: 'binary', postgres: 'locale', mysql: 'general_ci padded' } as const;

async function solveAndCount(json: ModelJson, dialect: DialectName | undefined, referee: Referee) {
  const { dataSource } = referee;
  const { suite, model } = await withFiles([json], async (modelFiles) => {
    const read = dialect && (await readSuite({ dataSource, scenarios: [], modelFiles }));
    return { suite: read, model: read?.model ?? (await readModelFiles(modelFiles)) };
  });
  const { groups, unsolved } = await solve(model, { jobs: 1 });
  expect(unsolved, JSON.stringify(unsolved)).to.deep.equal([]);
  expect(groups.flatMap(({ cases }) => cases).map(({ name }) => name)).to.have.members(
    json.cases.map(({ name }) => name),
  );

  for (const group of groups) {
    await referee.rolledBack(async (runner) => {
      await (suite ? loadGroup(runner, suite, group) : referee.insert(group.rows));
      await expectCasesToHold(group, json, referee);
    });
  }
}

for (const dialect of REFEREES) {
  describe(`random models with a planted solution (${dialect ?? 'a model file'})`, function () {
    this.timeout(TIMEOUT);

    it('get states that the database takes, and on which it counts what each case says', async () => {
      await assertOnPlanted(
        { ...SIZE, dialect, collations: dialect && [COLLATIONS[dialect]] },
        3,
        async (_, planted) => {
          const referee = await openReferee(planted.tables, dialect);
          await solveAndCount(modelFileOf(planted), dialect, referee).finally(() => referee.drop());
        },
      );
    });
  });
}
