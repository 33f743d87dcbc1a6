import type { QueryRunner } from 'typeorm';
import type { PlainRows } from '../model/plan';
import type { Suite } from '../read/suite';
import { withRows, type Catalog } from './catalog';
import { requireTransactions } from './clear';
import { contentsOf, type Content } from './contents';
import { syntaxOf } from './dialects';
import { Disagreement, rejection } from './disagreement';
import { batchesOf, insertAll, insertText } from './insert';
import { layoutOf } from './layout';
import { announce } from './listeners';
import { runScript, withSetting, type Script } from './script';
import { sequenceMoves } from './sequences';
import { inStages, type Stage } from './stages';
import { readZones, type Zones } from './zones';

export interface WriteOptions {
  /** Runs the application's insert listeners and subscribers. Default: false. */
  readonly listeners?: boolean;
}

/** Rows that refer to each other go in as they are, so no later update can touch their dates and versions. */
function scriptOf(runner: QueryRunner, { contents, cyclic }: Stage, zones: Zones): Script {
  const batches = contents.flatMap((content) => [...batchesOf(runner, content, zones)]);
  const changes = batches.map((batch) => insertText(runner, batch));
  return cyclic ? syntaxOf(runner).together(changes) : { changes };
}

/** SQLite and MySQL never catch up on the checks that they put off. */
async function checkReferences(
  runner: QueryRunner,
  contents: readonly Content[],
  catalog: Catalog,
): Promise<void> {
  const { quote } = syntaxOf(runner);
  const tests = [...new Set(contents.map(({ target }) => target.stored))].flatMap((table) =>
    table.references.map((key) => {
      const own = key.columns.map((column) => `${table.sql}.${quote(column)}`);
      const matches = key.references.map((column, at) => `referred.${quote(column)} = ${own[at]}`);
      const parent = `SELECT 1 FROM ${catalog.tables.get(key.table)?.sql ?? key.table} referred WHERE ${matches.join(' AND ')}`;
      return {
        table,
        key,
        where: `${own.map((each) => `${each} IS NOT NULL`).join(' AND ')} AND NOT EXISTS (${parent})`,
      };
    }),
  );
  const problems = (await withRows(runner, tests)).map(({ table, key }) => ({
    cause: `The database rejected the rows of ${table.name}: ${key.columns.join(', ')} refers to no row of ${key.table}.`,
  }));
  if (problems.length > 0) throw new Disagreement(problems);
}

async function writeStage(runner: QueryRunner, stage: Stage, zones: Zones): Promise<void> {
  const tables = stage.contents.map(({ table }) => table);
  const fail = rejection(`the rows of ${tables.join(', ')}`);
  if (stage.cyclic) return runScript(runner, scriptOf(runner, stage, zones)).catch(fail);
  for (const content of stage.contents)
    await insertAll(runner, batchesOf(runner, content, zones)).catch(fail);
}

/**
 * Writes a state, with its times resolved, inside the runner's transaction and into empty tables. The
 * application's next insert gets a free id. Throws `Disagreement` if the database rejects a row.
 */
export async function writeState(
  runner: QueryRunner,
  suite: Suite,
  rows: PlainRows,
  { listeners = false }: WriteOptions = {},
): Promise<void> {
  const layout = await layoutOf(runner, suite);
  requireTransactions(layout.scope);
  const zones = await readZones(runner, suite);
  const contents = contentsOf(rows, layout);
  const stages = inStages(contents);
  const finishes: (() => Promise<void>)[] = [];
  await withSetting(runner, syntaxOf(runner).exactly ?? {}, async () => {
    for (const stage of stages) {
      const written: Content[] = [];
      for (const content of stage.contents) {
        const announced = listeners ? await announce(runner, content) : undefined;
        written.push(announced?.content ?? content);
        if (announced) finishes.push(announced.finish);
      }
      await writeStage(runner, { ...stage, contents: written }, zones);
    }
  });
  const unchecked = stages.flatMap((stage) => (stage.cyclic ? stage.contents : []));
  await checkReferences(runner, unchecked, layout.scope.catalog);
  await runScript(runner, { changes: sequenceMoves(runner, contents) });
  // Last, so that the rows that they insert find their parents and get free ids.
  for (const finish of finishes) await finish();
}

/** The statements that `writeState` would run, with their values spelled out. Changes nothing. */
export async function stateStatements(runner: QueryRunner, suite: Suite, rows: PlainRows): Promise<string[]> {
  const zones = await readZones(runner, suite);
  const contents = contentsOf(rows, await layoutOf(runner, suite));
  const flatten = ({ before, changes, after }: Script): string[] =>
    [before ?? [], changes, after ?? []].flat();
  const inserts = inStages(contents).flatMap((stage) => flatten(scriptOf(runner, stage, zones)));
  return flatten({ ...syntaxOf(runner).exactly, changes: [...inserts, ...sequenceMoves(runner, contents)] });
}
