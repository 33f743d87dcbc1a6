import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../dialects';
import { InputError, type Problem } from '../model/problem';
import { isFailedQuery } from '../typeorm/queries';
import { Disagreement } from './disagreement';
import { Rejection } from './rejection';
import type { WriteScope } from './scope';

/** What the connection's settings and row-level security may have to do with a failure. */
function notesOn(runner: QueryRunner, { tables }: WriteScope, error: unknown): Problem[] {
  const { customSettings } = dialectOf(runner).storage;
  if (!customSettings) return [];
  const notes: Problem[] = [];
  const secured = tables.filter(({ readable }) => readable === 'some').map(({ name }) => name);
  if (customSettings.isMissing(error instanceof Rejection ? error.failure.error : error)) {
    notes.push({
      cause: 'A policy, a trigger or a default reads a setting that the connection does not have.',
      fix: `Give it a value ${customSettings.advice}.`,
    });
  } else if (secured.length > 0) {
    notes.push({
      cause: `Row-level security may be the cause, since it applies to the role on ${secured.join(', ')}. It must admit the planned rows, and no row that it hides may have their keys.`,
      fix: `Connect with a role that bypasses it. Or set what the policies read ${customSettings.advice}, and give their column that value in the config file, as in columns: { "${secured[0]}.tenant_id": { min: 1, max: 1 } }.`,
    });
  }
  return notes;
}

/** The error, with what the role or the connection lacks if that may have caused it. */
export function explainAccess(runner: QueryRunner, scope: WriteScope, error: unknown): unknown {
  const notes = notesOn(runner, scope, error);
  if (error instanceof Disagreement) return notes.length > 0 ? error.with(notes) : error;
  if (!isFailedQuery(error)) return error;
  if (dialectOf(runner).storage.isDenied(error)) {
    const fix =
      "Grant it SELECT, INSERT, UPDATE and DELETE on the entities' tables, and the use of their sequences.";
    return new InputError([
      { cause: `The role lacks a privilege that seeding needs: ${error.message}`, fix },
    ]);
  }
  return notes.length > 0 ? new InputError([{ cause: `A query failed: ${error.message}` }, ...notes]) : error;
}
