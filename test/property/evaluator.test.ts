import { expect } from 'chai';
import fc from 'fast-check';
import { MODES } from '../../src/model/mode';
import { dialectNamed } from '../support/dialects';
import { evaluatorOf } from '../../src/model/evaluate/expression';
import { tableOf, type Table } from '../../src/model/schema';
import { readValues } from '../../src/model/state';
import { readEntities, type Entities } from '../../src/read/entities';
import { readCondition, tableScope, Unsupported } from '../../src/read/sql';
import { modelOf } from '../read/model-file/support';
import { conditions, VALUES, type Type } from './conditions';
import { FIELDS, namesOf } from './models';
import { openReferee, REFEREES, type Referee } from './referee';
import { runs, TIMEOUT } from './runs';

const fields = Object.fromEntries(
  FIELDS.flatMap((field) =>
    [1, 2].map((copy) => [`${field.type}_${copy}`, { ...field, nullable: true }] as const),
  ),
);
const tables = { t: { columns: { id: { type: 'int', primary: true }, ...fields } } } as const;

const cells = Object.entries(fields).map(([name, { type }]) => [
  name,
  fc.constantFrom<unknown>(...VALUES[type as Type], null),
]);
const rows = fc
  .sample(fc.record(Object.fromEntries(cells)), { ...runs(1), numRuns: 60 })
  .map((row, id) => ({ ...row, id }));

for (const dialect of REFEREES) {
  describe(`the evaluator on random rows (${dialect ?? 'a model file'})`, function () {
    this.timeout(TIMEOUT);
    let referee: Referee;
    let table: Table;
    let given: Entities | undefined;

    before(async () => {
      referee = await openReferee(tables, dialect);
      await referee.insert({ t: rows });
      given = dialect && (await readEntities(referee.dataSource, {}));
      table = tableOf((await modelOf({ tables }, given)).schema, 't');
    });
    after(() => referee.drop());

    it('gives the true, false or NULL that the database gives, wherever its two readings agree', async () => {
      const values = rows.map((row) => new Map([['t', readValues(row, table.columns.values(), 0n)]]));
      let compared = 0;
      const agrees = async (text: string) => {
        let evaluate;
        try {
          evaluate = evaluatorOf(readCondition(text, tableScope(table, given?.dialect)));
        } catch (error) {
          fc.pre(!(error instanceof Unsupported));
          throw error;
        }
        const answers = await referee.query(`SELECT (${text}) AS answer FROM t ORDER BY id`);
        for (const [at, row] of values.entries()) {
          const [first, second] = MODES.map((mode) =>
            evaluate({
              rows: row,
              inputs: new Map(),
              reading: { now: 0n, dialect: dialectNamed(dialect), mode },
            }),
          );
          if (first !== second) continue;
          const answer = answers[at]?.answer;
          expect(first, JSON.stringify(rows[at])).to.equal(answer === null ? null : BigInt(Number(answer)));
          compared++;
        }
      };
      const settings = runs(300);
      await fc.assert(fc.asyncProperty(conditions(namesOf(fields, ''), dialect), agrees), settings);
      expect(compared).to.be.above(0.9 * settings.numRuns * rows.length);
    });
  });
}
