import { expect } from 'chai';
import type { Group } from '../../src/model/plan';
import type { ModelJson } from './models';
import type { Referee } from './referee';

/** Runs each case's steps, as they were written, on the rows that the referee holds. */
export async function expectCasesToHold(group: Group, { cases }: ModelJson, referee: Referee) {
  for (const { name, inputs } of group.cases) {
    const written = cases.find((each) => each.name === name);
    expect(written, name).not.to.equal(undefined);
    for (const { guard, search, count } of written?.steps ?? []) {
      const test = guard ?? `(SELECT count(*) FROM (${search}) hits) ${count}`;
      const [row] = await referee.query(
        `SELECT CASE WHEN ${test} THEN 1 ELSE 0 END AS holds`,
        written?.inputs,
        inputs,
      );
      expect(
        Number(row?.holds),
        `${name}: ${test} with ${JSON.stringify(inputs)} on ${JSON.stringify(group.rows)}`,
      ).to.equal(1);
    }
  }
}
