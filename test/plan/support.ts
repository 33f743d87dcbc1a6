import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { countRows, type Plan } from '../../src/model/plan';
import { solve, type SolveOptions } from '../../src/solve/solve';
import { readModelFiles } from '../../src/read/model-file';
import { expectCasesToHold } from '../property/holds';
import type { ModelJson } from '../property/models';
import { openReferee } from '../property/referee';
import { withFiles } from '../read/model-file/support';

export function modelFile(name: string): ModelJson {
  return JSON.parse(readFileSync(join(__dirname, `../models/${name}.json`), 'utf8'));
}

export async function solveJson(json: object, options?: SolveOptions): Promise<Plan> {
  return solve(await withFiles([json], readModelFiles), options);
}

/** Solves, and has SQLite count every case on its state. */
export async function solveAndProve(json: object, options?: SolveOptions): Promise<Plan> {
  const plan = await solveJson(json, options);
  const referee = await openReferee((json as ModelJson).tables, undefined);
  try {
    for (const group of plan.groups) {
      await referee.rolledBack(async () => {
        await referee.query('PRAGMA defer_foreign_keys = ON');
        await referee.insert(group.rows);
        const orphans = await referee.query('PRAGMA foreign_key_check');
        if (orphans.length > 0) throw new Error(`Rows without a parent: ${JSON.stringify(orphans)}`);
        await expectCasesToHold(group, json as ModelJson, referee);
      });
    }
  } finally {
    await referee.drop();
  }
  return plan;
}

/** Also gives the names of the models that the solver got. */
export async function solveAndListModels(json: object, options?: SolveOptions) {
  const emitMzn = mkdtempSync(join(tmpdir(), 'scenarios-mzn-'));
  try {
    return { plan: await solveAndProve(json, { ...options, emitMzn }), models: readdirSync(emitMzn) };
  } finally {
    rmSync(emitMzn, { recursive: true });
  }
}

export function sizeOf({ groups }: Plan) {
  return { states: groups.length, rows: groups.reduce((sum, group) => sum + countRows(group), 0) };
}

export function reasonsOf({ unsolved }: Plan) {
  return Object.fromEntries(unsolved.map(({ name, reason }) => [name, reason]));
}

export const searching = (name: string, search: string, count: string, inputs?: object) => ({
  name,
  inputs,
  steps: [{ search, count }],
});
