import { expect } from 'chai';
import { EntitySchema, type DataSource, type EntitySchemaOptions } from 'typeorm';
import { loadGroup, type LoadOptions } from '../../../src/database/load';
import { rolledBack } from '../../../src/database/transaction';
import type { Group } from '../../../src/model/plan';
import type { DialectName } from '../../../src/model/semantics';
import { solve } from '../../../src/solve/solve';
import type { Suite } from '../../../src/read/suite';
import { createScratch, DIALECTS, type Scratch } from '../../support/databases';
import { counting, runAll, suiteOf } from '../support';

export type Entity = Partial<EntitySchemaOptions<object>>;

/** An entity for the table `t`. The columns that it leaves out are read from the database. */
export function entityOf({ columns, ...rest }: Entity = {}) {
  return new EntitySchema<object>({
    name: 't',
    columns: { id: { type: 'int', primary: true }, ...columns },
    ...rest,
  });
}

/** Cases by name, each as a WHERE clause on `t` and a count. */
export type Searches = Record<string, readonly [where: string, count: string]>;

export function modelOf(searches: Searches) {
  const cases = Object.entries(searches).map(([name, [where, count]]) =>
    counting(name, `SELECT * FROM t WHERE ${where}`, count),
  );
  return { cases };
}

export interface Server {
  readonly dialect: DialectName;
  /** A data source on a new database, after the statements have run there. */
  readonly open: (statements: readonly string[], entity?: Entity) => Promise<DataSource>;
  /** Skips the test unless the server is MySQL proper, MariaDB, or PostgreSQL 18 or later. */
  readonly require: (test: Mocha.Context, product: 'mysql' | 'mariadb' | 'postgres 18') => Promise<void>;
}

export function describeServers(
  title: string,
  dialects: readonly DialectName[],
  body: (server: Server) => void,
) {
  for (const dialect of DIALECTS.filter((each) => dialects.includes(each))) {
    describe(`${title} (${dialect})`, () => {
      let scratch: Scratch;
      beforeEach(async () => void (scratch = await createScratch(dialect)));
      afterEach(() => scratch.drop());
      body({
        dialect,
        async open(statements, entity) {
          const charset = dialect === 'mysql' && { charset: 'utf8mb4' };
          const dataSource = await scratch.open({
            entities: [entityOf(entity)],
            synchronize: false,
            ...charset,
          });
          await runAll(dataSource, ...statements);
          return dataSource;
        },
        async require(test, product) {
          const [{ version }] = await (
            await scratch.open({ synchronize: false })
          ).query('SELECT version() AS version');
          const major = Number(/\d+/.exec(version));
          const has =
            product === 'postgres 18' ? major >= 18 : version.includes('MariaDB') === (product === 'mariadb');
          if (!has) test.skip();
        },
      });
    });
  }
}

export const ALL: readonly DialectName[] = ['sqlite', 'postgres', 'mysql'];

export async function planOf(dataSource: DataSource, searches: Searches) {
  const suite = await suiteOf(dataSource, modelOf(searches));
  return { suite, plan: await solve(suite.model, { jobs: 1 }) };
}

/** Writes and proves the group, and rolls it back. */
export function load(suite: Suite, group: Group, options?: LoadOptions) {
  return rolledBack(suite.dataSource, (runner) => loadGroup(runner, suite, group, options));
}

/** Expects the cases to be proved on the database, but for those that must be proved infeasible. */
export async function expectOutcomes(dataSource: DataSource, searches: Searches, infeasible: string[] = []) {
  const { suite, plan } = await planOf(dataSource, searches);
  expect(plan.unsolved.map(({ name, reason }) => `${name} ${reason}`)).to.have.members(
    infeasible.map((name) => `${name} infeasible`),
  );
  const written = [];
  for (const group of plan.groups) written.push(await load(suite, group));
  return { suite, plan, written };
}
