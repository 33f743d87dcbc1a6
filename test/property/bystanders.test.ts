import { expect } from 'chai';
import fc from 'fast-check';
import type { DataSource } from 'typeorm';
import { Disagreement } from '../../src/database/disagreement';
import { seedDatabase } from '../../src/database/seed';
import { dialectOf } from '../../src/dialects';
import { InputError } from '../../src/model/problem';
import { commitStore } from '../../src/testing/commit-store';
import { Isolation } from '../../src/testing/isolation/isolation';
import { rollbackStore } from '../../src/testing/rollback-store';
import { ADA, BO, SHOP } from '../database/shop';
import { createRole } from '../database/side-effects';
import { runAll, suiteOf } from '../database/support';
import { createScratch, describeDialects } from '../support/databases';
import { Surroundings, surroundings } from './bystanders';
import { runs, TIMEOUT } from './runs';

const COMMANDS = {
  async seed(source: DataSource) {
    await seedDatabase(await suiteOf(source), { groups: [ADA, BO] });
  },
  async 'seed another group'(source: DataSource) {
    await seedDatabase(await suiteOf(source), { groups: [BO] });
  },
  async 'tests in commit mode'(source: DataSource) {
    const [suite, store] = [await suiteOf(source), commitStore(source, {})];
    try {
      for (const group of [undefined, BO, ADA]) await store.load(suite, group && (async () => group));
    } finally {
      await store.close();
    }
  },
  async 'tests in rollback mode'(source: DataSource) {
    const suite = await suiteOf(source);
    const store = rollbackStore(new Isolation(source, dialectOf(source)), false);
    try {
      await store.load(suite, async () => ADA);
      // The application may be refused, or break a key.
      for (const sql of [
        `INSERT INTO customer VALUES (70, 'Test')`,
        'DELETE FROM purchase',
        'DELETE FROM customer',
      ])
        await source.query(sql).catch(() => undefined);
    } finally {
      await store.close();
    }
  },
};

const names = Object.keys(COMMANDS) as (keyof typeof COMMANDS)[];
const steps = fc.array(fc.record({ command: fc.constantFrom(...names), tieTo: fc.nat(5) }), {
  minLength: 3,
  maxLength: 4,
});

describeDialects('random tables, keys, triggers and roles around the entities', (dialect) => {
  it('never lose or change a row that we did not write', async function () {
    this.timeout(TIMEOUT);
    const outcomes = { done: 0, refused: 0 };
    const property = fc.asyncProperty(surroundings(dialect), steps, async (shape, script) => {
      const scratch = await createScratch(dialect);
      const admin = await scratch.open({ entities: SHOP });
      const around = new Surroundings(scratch, shape);
      let role: Awaited<ReturnType<typeof createRole>> | undefined;
      try {
        await runAll(admin, ...around.setUp());
        const grants = around.grants();
        role = grants && (await createRole(scratch, grants));
        const source = role ? await role.open(SHOP) : admin;
        for (const [at, { command, tieTo }] of script.entries()) {
          if (at > 0) await around.addRealRow(admin, tieTo);
          const before = await around.realRows(admin);
          try {
            await COMMANDS[command](source);
            outcomes.done++;
          } catch (error) {
            if (!(error instanceof InputError || error instanceof Disagreement)) throw error;
            outcomes.refused++;
          }
          expect(await around.realRows(admin), `after ${command}`).to.deep.equal(before);
        }
      } finally {
        await role?.drop();
        await runAll(admin, ...around.tearDown());
        await scratch.drop();
      }
    });
    await fc.assert(property, { ...runs(25), endOnFailure: !process.env.PROPERTY_SHRINK });
    // Refusing everything would pass too, and so would surroundings that are never at risk.
    expect(outcomes.done).to.be.above(outcomes.refused / 2);
    expect(outcomes.refused).to.be.above(0);
  });
});
