import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DataSource, QueryRunner } from 'typeorm';
import { readCatalog } from '../../src/dialects';
import { NO_STATE } from '../../src/database/seed';
import { replaceAnyState } from '../../src/database/state';
import { rolledBack } from '../../src/database/transaction';
import type { Group, PlainInputs, PlainRows } from '../../src/model/plan';
import { readSuite, type Suite } from '../../src/read/suite';

/** The data source's suite, with the cases (and perhaps the tables) of a model file. */
export async function suiteOf(dataSource: DataSource, model?: object, keep: string[] = []) {
  if (!model) return readSuite({ dataSource, scenarios: [], modelFiles: [], keep });
  const folder = await mkdtemp(join(tmpdir(), 'scenarios-model-'));
  const file = join(folder, 'model.json');
  try {
    await writeFile(file, JSON.stringify(model));
    return await readSuite({ dataSource, scenarios: [], modelFiles: [file], keep });
  } finally {
    await rm(folder, { recursive: true });
  }
}

export function groupOf(rows: PlainRows, cases: Record<string, PlainInputs> = {}, id = 1): Group {
  return { id, rows, cases: Object.entries(cases).map(([name, inputs]) => ({ name, inputs })) };
}

export function clearState(runner: QueryRunner, suite: Suite) {
  return replaceAnyState(runner, suite, NO_STATE, {});
}

/** A case of one search. */
export function counting(name: string, search: string, count: string, inputs?: object) {
  return { name, inputs, steps: [{ search, count }] };
}

/** Every table and its rows. */
export function dump(dataSource: DataSource) {
  return rolledBack(dataSource, async (runner) => {
    const found: Record<string, string[]> = {};
    for (const { name, sql } of (await readCatalog(runner)).tables.values()) {
      const rows: object[] = await runner.query(`SELECT * FROM ${sql}`);
      found[name] = rows.map((row) => JSON.stringify(row)).sort();
    }
    return found;
  });
}

export async function failureOf(work: Promise<unknown>): Promise<Error> {
  const outcome = await work.then(
    () => undefined,
    (error: Error) => error,
  );
  if (!outcome) throw new Error('It was meant to fail');
  return outcome;
}

export async function runAll(dataSource: DataSource, ...statements: string[]) {
  for (const statement of statements) await dataSource.query(statement);
}

/** Runs the enclosing `describe` with the process in this zone. */
export function inZone(zone: string) {
  const own = process.env.TZ;
  before(() => void (process.env.TZ = zone));
  after(() => {
    if (own === undefined) delete process.env.TZ;
    else process.env.TZ = own;
  });
}
