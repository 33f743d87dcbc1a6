import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../dialects';
import type { Problem } from '../model/problem';
import { isFailedQuery } from '../typeorm/queries';
import { Disagreement } from './disagreement';
import { Refusal } from './refusal';
import { writesRows, type TableTrigger } from './triggers';

const MOST_NAMED = 6;

function listOf(triggers: readonly TableTrigger[]): string {
  const names = [
    ...new Set(triggers.map(({ name, table, listed }) => (listed ? `${name} on ${table.name}` : table.name))),
  ];
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ') + more;
}

/** Names those of the triggers that stayed on, as the likely cause of a failure, and says what to do. */
export function blameTriggers(runner: QueryRunner, triggers: readonly TableTrigger[]): Problem[] {
  const fixed = triggers.filter(({ listed, toggle }) => listed && !toggle);
  const rules = triggers.filter(({ toggle, reach }) => toggle && reach.raises);
  const unlisted = triggers.filter(({ listed }) => !listed);
  const problem = (some: readonly TableTrigger[], why: string, fix: string): Problem[] =>
    some.length === 0 ? [] : [{ cause: `A trigger may be the cause, and ${why} ${listOf(some)}.`, fix }];
  return [
    ...problem(fixed, 'these could not be turned off:', `${dialectOf(runner).storage.triggerAdvice}.`),
    ...problem(
      rules,
      'these stay on, since they enforce rules:',
      'Ask in the case for rows that they accept.',
    ),
    ...problem(unlisted, 'the role may not list those of', 'Grant it the TRIGGER privilege on them.'),
  ];
}

/** The error with the triggers named that may have caused it. */
export function withBlame(runner: QueryRunner, error: unknown, triggers: readonly TableTrigger[]): unknown {
  if (error instanceof Refusal) {
    const writers = triggers.filter((trigger) => !trigger.toggle && writesRows(trigger));
    return new Refusal([...error.problems, ...blameTriggers(runner, writers)]);
  }
  const blamed = blameTriggers(runner, triggers);
  if (blamed.length === 0) return error;
  if (error instanceof Disagreement) return error.with(blamed);
  if (!isFailedQuery(error)) return error;
  return new Disagreement([{ cause: `The database rejected the state: ${error.message}` }, ...blamed]);
}
