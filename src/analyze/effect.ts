import type { Search, Step } from '../model/case';
import { hasSubquery } from '../model/expression';
import { clausesOf } from '../model/query';
import { analyze } from './analyze';

/**
 * What a change to a table's rows can do to a step, with the inputs and all other rows as they are.
 * - `none`: the step does not read the table.
 * - `helps`: a step that held still holds.
 * - `hurts`: a step that failed still fails.
 * - `unknown`: it may go either way. Nothing may be proved from this.
 */
export type Effect = 'none' | 'helps' | 'hurts' | 'unknown';

const REVERSED: Readonly<Record<Effect, Effect>> = {
  none: 'none',
  helps: 'hurts',
  hurts: 'helps',
  unknown: 'unknown',
};

/**
 * Whether a new row of the table leaves every hit a hit. A hit is a combination of rows that passes the conditions,
 * and row-local conditions do not see the new row. A left join is the exception: a new partner takes the place of the
 * NULL side.
 */
function keepsHits({ query }: Search, table: string): boolean {
  return (
    !clausesOf(query).some(hasSubquery) &&
    query.from.every((source) => source.join === 'inner' || source.table !== table)
  );
}

/** What more hits can do to a count. */
function effectOfHits({ op, value }: Search['count']): Effect {
  if (hasSubquery(value)) return 'unknown';
  if (op === '>' || op === '>=') return 'helps';
  if (op === '<' || op === '<=') return 'hurts';
  if (value.kind !== 'constant' || value.value !== 0n) return 'unknown';
  return op === '=' ? 'hurts' : 'helps';
}

function effectOfInsert(step: Step, table: string): Effect {
  if (!analyze(step).tables.has(table)) return 'none';
  if (step.kind !== 'search' || !keepsHits(step, table)) return 'unknown';
  const effect = effectOfHits(step.count);
  // Captures and set values ask for hits with certain values, which more hits can only help.
  return (step.captures?.length || step.set?.length) && effect !== 'helps' ? 'unknown' : effect;
}

/** This leaves out the table's own rules, and the ban on zero divisors that `demandsOf` adds as steps of their own. */
export function effectOf(change: 'insert' | 'delete', table: string, step: Step): Effect {
  const effect = effectOfInsert(step, table);
  return change === 'insert' ? effect : REVERSED[effect];
}

/** Whether the step may stop holding after such changes to these tables. */
export function mayBreak(change: 'insert' | 'delete', tables: Iterable<string>, step: Step): boolean {
  return [...tables].some((table) => !['none', 'helps'].includes(effectOf(change, table, step)));
}
