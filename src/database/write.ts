import type { QueryRunner } from 'typeorm';
import type { PlainRows } from '../model/plan';
import type { Suite } from '../read/suite';
import { whereRowsExist } from './scope';
import type { Catalog, StoredForeignKey, StoredTable } from '../dialects/catalog';
import { tableRowsOf, type TableRows } from './table-rows';
import { syntaxOf } from '../dialects';
import { Disagreement } from './disagreement';
import { rejectRows } from './rejection';
import { batchesOf, insertAll, insertText } from './insert';
import { mappingOf } from './mapping';
import { runInsertListeners } from './listeners';
import { runScript, withSetting, type Script } from '../dialects/script';
import { moveSequences, sequenceMoves } from './sequences';
import { insertStages, type InsertStage } from './insert-order';
import { fireDeferred } from './triggers';
import { readZones, type Zones } from './time-zones';

export interface WriteOptions {
  /** Runs the application's insert listeners and subscribers. Default: false. */
  readonly listeners?: boolean;
  /**
   * Runs before each insert stage, and after the last with no `next`. `written` has the rows as they went in. If the
   * database rejects a row, all this may be rolled back to a savepoint, and start again with nothing written.
   */
  readonly betweenStages?: (written: readonly TableRows[], next: readonly TableRows[]) => Promise<void>;
  /** Runs after each insert stage, and so before any deferred trigger. */
  readonly afterStage?: (written: readonly TableRows[]) => Promise<void>;
}

/** Inserts a stage's rows, and gives them as they went in. Throws `Rejection`. */
export type InsertRows = (stage: InsertStage) => Promise<readonly TableRows[]>;

/** Rows that refer to each other go in as they are, so no later update can touch their dates and versions. */
function scriptOf(runner: QueryRunner, { contents, cyclic }: InsertStage, zones: Zones): Script {
  const batches = contents.flatMap((content) => [...batchesOf(runner, content, zones)]);
  const changes = batches.map((batch) => insertText(runner, batch));
  return cyclic ? syntaxOf(runner).withDeferredKeys(changes) : { changes };
}

/** SQLite and MySQL do not check foreign keys afterwards for rows that were written with the checks off. */
async function checkReferences(
  runner: QueryRunner,
  contents: readonly TableRows[],
  catalog: Catalog,
): Promise<void> {
  const { quote } = syntaxOf(runner);
  const isChecked = (key: StoredForeignKey, { looseKeys = [] }: StoredTable): boolean =>
    key.childFilter === undefined && !looseKeys.some((columns) => columns.join() === key.columns.join());
  const tests = [...new Set(contents.map(({ target }) => target.stored))].flatMap((table) =>
    table.foreignKeys
      .filter((key) => isChecked(key, table))
      .map((key) => {
        const own = key.columns.map((column) => `${table.sql}.${quote(column)}`);
        const matches = key.references.map((column, at) => `referred.${quote(column)} = ${own[at]}`);
        const parent = `SELECT 1 FROM ${catalog.named(key.table)?.sql ?? key.table} referred WHERE ${matches.join(' AND ')}`;
        return {
          table,
          key,
          where: `${own.map((each) => `${each} IS NOT NULL`).join(' AND ')} AND NOT EXISTS (${parent})`,
        };
      }),
  );
  const problems = (await whereRowsExist(runner, tests)).map(({ table, key }) => ({
    cause: `The database rejected the rows of ${table.name}: ${key.columns.join(', ')} refers to no row of ${key.table}.`,
  }));
  if (problems.length > 0) throw new Disagreement(problems);
}

async function writeStage(
  runner: QueryRunner,
  stage: InsertStage,
  zones: Zones,
  catalog: Catalog,
): Promise<void> {
  if (stage.cyclic)
    return runScript(runner, scriptOf(runner, stage, zones)).catch(
      rejectRows(runner, stage.contents, catalog),
    );
  for (const content of stage.contents)
    await insertAll(runner, batchesOf(runner, content, zones)).catch(rejectRows(runner, [content], catalog));
}

/** A deferred rule would otherwise fail at the commit, or never in a transaction that is rolled back. */
async function checkDeferred(
  runner: QueryRunner,
  contents: readonly TableRows[],
  catalog: Catalog,
): Promise<void> {
  const waiting = contents.filter(({ target }) => target.stored.deferrable);
  if (waiting.length > 0) await fireDeferred(runner, rejectRows(runner, waiting, catalog, true));
}

/**
 * Inserts the tables' rows stage by stage, each through `write`. Gives what is left for the listeners to do.
 * Throws `Rejection`.
 */
export async function insertContents(
  runner: QueryRunner,
  suite: Suite,
  contents: readonly TableRows[],
  { listeners = false, betweenStages, afterStage }: WriteOptions,
  write: (stage: InsertStage, insert: InsertRows) => ReturnType<InsertRows> = (stage, insert) =>
    insert(stage),
): Promise<(() => Promise<void>)[]> {
  const { catalog } = (await mappingOf(runner, suite)).scope;
  const zones = await readZones(runner, suite);
  const stages = insertStages(contents);
  const finishes: (() => Promise<void>)[] = [];
  const insert: InsertRows = async (stage) => {
    const written: TableRows[] = [];
    for (const content of stage.contents) {
      const announced = listeners ? await runInsertListeners(runner, content) : undefined;
      written.push(announced?.content ?? content);
      if (announced) finishes.push(announced.finish);
    }
    await writeStage(runner, { ...stage, contents: written }, zones, catalog);
    return written;
  };
  const done: TableRows[] = [];
  await withSetting(runner, syntaxOf(runner).strictMode ?? {}, async () => {
    for (const stage of stages) {
      await betweenStages?.(done, stage.contents);
      const written = await write(stage, insert);
      await afterStage?.(written);
      done.push(...written);
    }
    await checkDeferred(runner, contents, catalog);
    await betweenStages?.(done, []);
  });
  await checkReferences(
    runner,
    stages.flatMap((stage) => (stage.cyclic ? stage.contents : [])),
    catalog,
  );
  return finishes;
}

/**
 * Writes a state, with its times resolved, inside the runner's transaction and into empty tables. The
 * application's next insert gets a free id. Throws `Disagreement` if the database rejects a row.
 */
export async function writeState(
  runner: QueryRunner,
  suite: Suite,
  rows: PlainRows,
  options: WriteOptions = {},
): Promise<void> {
  const contents = tableRowsOf(rows, await mappingOf(runner, suite));
  const finishes = await insertContents(runner, suite, contents, options);
  await moveSequences(runner, contents);
  // Last, so that the rows that they insert find their parents and get free ids.
  for (const finish of finishes) await finish();
}

/** The statements that `writeState` would run, with their values spelled out. Changes nothing. */
export async function stateStatements(runner: QueryRunner, suite: Suite, rows: PlainRows): Promise<string[]> {
  const zones = await readZones(runner, suite);
  const contents = tableRowsOf(rows, await mappingOf(runner, suite));
  const flatten = ({ before, changes, after }: Script): string[] =>
    [before ?? [], changes, after ?? []].flat();
  const inserts = insertStages(contents).flatMap((stage) => flatten(scriptOf(runner, stage, zones)));
  return flatten({
    ...syntaxOf(runner).strictMode,
    changes: [...inserts, ...sequenceMoves(runner, contents)],
  });
}
