import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DataSource, ObjectLiteral } from 'typeorm';
import { declaredMethods, isScenario, type ScenarioClass } from '../decorators/scenario';
import example from '../ormconfig';
import { stronglyConnectedComponents } from '../src/database/components';
import { atTime } from '../src/model/clock';
import type { Plan, PlainRows } from '../src/model/plan';
import type { DialectName } from '../src/model/semantics';
import { solve } from '../src/solve/solve';
import { fingerprintOf } from '../src/project/fingerprint';
import { writePlanFile } from '../src/project/plan-file';
import { DEFAULT_SETTINGS } from '../src/project/settings';
import type { MappedTable } from '../src/read/entities/entities';
import { readSuite, type Suite } from '../src/read/suite';
import { DescribeBlock, finishRun, type TestToAdd } from '../src/testing/describe-block';
import { createScratch } from '../test/support/databases';

/** Times are in milliseconds, for all the tests, and leave out the tests' own bodies. */
export interface FixtureTimes {
  readonly tests: number;
  /** The tests take the example application's cases in turn. */
  readonly cases: number;
  readonly states: number;
  /** Reading the scenarios, checking the plan, loading, verifying, fetching `rows`, and rolling back. */
  readonly fixture: number;
  /** Before each test: DELETE from every table, then one `save` a table of the rows that its case needs. */
  readonly deleteAndSave: number;
  /** The same with TRUNCATE, which is what `repository.clear()` runs. */
  readonly truncateAndSave: number;
}

async function exampleScenarios(): Promise<ScenarioClass[]> {
  const folder = join(__dirname, '../seeds/scenarios');
  const modules = (await readdir(folder)).map((file) => require(join(folder, file)) as object);
  return modules.flatMap((each) => Object.values(each).filter(isScenario));
}

/** Gives `work` a test body that writes, so that there is always something to undo. */
async function timeAround(
  dataSource: DataSource,
  work: (body: () => Promise<void>) => Promise<void>,
): Promise<number> {
  let inBodies = 0;
  const start = performance.now();
  await work(async () => {
    const entered = performance.now();
    await dataSource.query('UPDATE product SET stock = 0');
    inBodies += performance.now() - entered;
  });
  return performance.now() - start - inBodies;
}

async function timeFixture(
  suite: Suite,
  scenarios: ScenarioClass[],
  plan: Plan,
  count: number,
): Promise<number> {
  const folder = await mkdtemp(join(tmpdir(), 'scenarios-bench-'));
  const config = join(folder, 'typeorm-scenarios.config.json');
  await writeFile(config, JSON.stringify({ plan: 'plan.json' }));
  const fingerprint = fingerprintOf(suite.model, plan);
  writePlanFile(join(folder, 'plan.json'), { plan, settings: DEFAULT_SETTINGS, fingerprint });
  const run = async (body: () => Promise<void>): Promise<void> => {
    const added: TestToAdd[] = [];
    const add = (test: TestToAdd): void => {
      if (test.variant === 'run') added.push(test);
    };
    const block = new DescribeBlock(
      suite.dataSource,
      { config },
      { notePlace: 'message', claim: 'original', add },
    );
    while (added.length < count) {
      for (const each of scenarios)
        for (const { name } of declaredMethods(each)) block.test(each, name as never, body);
    }
    await block.beforeAll();
    for (const test of added.slice(0, count).sort((a, b) => block.compare(a.title, b.title))) {
      await block.beforeEach(test.title);
      await test.run();
      await block.afterEach();
    }
    await block.afterAll();
    await finishRun();
  };
  return timeAround(suite.dataSource, run).finally(() => rm(folder, { recursive: true }));
}

/** As a factory does it: the database gives the ids, and children are handed those of their parents. */
async function saveRows(
  { manager }: DataSource,
  tables: readonly MappedTable[],
  rows: PlainRows,
): Promise<void> {
  const ids = new Map<string, unknown>();
  for (const { table, metadata, columns } of tables) {
    const plain = rows[table.name];
    if (!plain || !metadata) continue;
    const made = plain.map((row) => {
      const entity: ObjectLiteral = {};
      for (const [name, column] of columns) {
        const parent = table.foreignKeys.find((key) => key.columns.includes(name))?.table;
        if (row[name] === undefined || column.metadata?.isGenerated) continue;
        const id = ids.get(JSON.stringify([parent, row[name]]));
        column.metadata?.setEntityValue(entity, id ?? column.toProperty(row[name]));
      }
      return entity;
    });
    await manager.save(metadata.target, made);
    for (const [at, row] of plain.entries()) ids.set(JSON.stringify([table.name, row.id]), made[at]?.id);
  }
}

function timeSaving(
  suite: Suite,
  own: Plan,
  count: number,
  how: 'DELETE FROM' | 'TRUNCATE',
): Promise<number> {
  const { dataSource, entities, model } = suite;
  const parentsOf = ({ table }: MappedTable): MappedTable[] =>
    table.foreignKeys.flatMap((key) => entities.tables.get(key.table) ?? []);
  const tables = stronglyConnectedComponents(entities.tables.values(), parentsOf).flat();
  const names = tables.map(({ path }) => dataSource.driver.escape(path)).toReversed();
  let clearing = names.map((name) => `${how} ${name}`);
  if (how === 'TRUNCATE') {
    clearing =
      entities.dialect.name === 'postgres'
        ? [`TRUNCATE ${names.join(', ')}`]
        : ['SET FOREIGN_KEY_CHECKS = 0', ...clearing, 'SET FOREIGN_KEY_CHECKS = 1'];
  }
  const states = own.groups.map((group) => atTime(group, model, BigInt(Date.now())).rows);
  return timeAround(dataSource, async (body) => {
    for (let test = 0; test < count; test++) {
      const runner = dataSource.createQueryRunner();
      for (const sql of clearing) await runner.query(sql);
      await runner.release();
      await saveRows(dataSource, tables, states[test % states.length] ?? {});
      await body();
    }
  });
}

/** Fixture time for a suite of the example application's tests, beside the usual way, on one database. */
export async function benchFixture(
  dialect: Exclude<DialectName, 'sqlite'>,
  tests = 1000,
): Promise<FixtureTimes> {
  const scratch = await createScratch(dialect);
  try {
    const dataSource = await scratch.open({ entities: example.options.entities });
    const scenarios = await exampleScenarios();
    const suite = await readSuite({ dataSource, scenarios, modelFiles: [] });
    const [shared, own] = [await solve(suite.model), await solve(suite.model, { strategy: 'per-case' })];
    return {
      tests,
      cases: own.groups.length,
      states: shared.groups.length,
      deleteAndSave: await timeSaving(suite, own, tests, 'DELETE FROM'),
      truncateAndSave: await timeSaving(suite, own, tests, 'TRUNCATE'),
      // Last, since it turns on async hooks, which would slow the others down.
      fixture: await timeFixture(suite, scenarios, shared, tests),
    };
  } finally {
    await scratch.drop();
  }
}
