import { DAY } from '../../model/domain';
import {
  MIRRORED,
  and,
  call,
  compare,
  not,
  or,
  typeOf,
  type Comparison,
  type Expr,
} from '../../model/expression';
import { parseTime } from '../../model/plain';
import type { Grammar } from '../../dialects/grammar';
import { comparison, mistake, shift, type Interval } from '../typing';
import { unsupported } from '../typing/errors';
import { describe, familyOf } from '../typing/operand';
import { spread } from './choice';
import { isOperand, operandOf, textOf, type Choice, type Term, type Truncated, type Tuple } from './term';
import { parseInterval } from './intervals';
import { jsonBeside } from './json';
import { millisecondsOf } from './time-functions';

const WHOLE_DAY = /^\d{4}-\d\d-\d\d$/;
const WHOLE_SECOND = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;

/** The term as a time that is a whole number of units, if it is known to be one. */
function wholeUnits(term: Term, unit: bigint): Expr | undefined {
  const text = textOf(term);
  if (text !== undefined) {
    const value = (unit === DAY ? WHOLE_DAY : WHOLE_SECOND).test(text) ? parseTime(text) : undefined;
    return value === undefined ? undefined : { kind: 'constant', value, type: { kind: 'timestamp' } };
  }
  if (!isOperand(term) || term.kind === 'literal') return undefined;
  const operand = term;
  const isDate = typeOf(operand).kind === 'date';
  return (unit === DAY ? isDate : operand.kind === 'now' && !isDate) ? operand : undefined;
}

/** A timestamp's day is `d` when the timestamp is at least `d` and before the next day. */
function compareTruncated(truncated: Truncated, op: Comparison, other: Term, grammar: Grammar): Expr {
  const { time, unit } = truncated;
  const start = wholeUnits(other, unit);
  if (!start && other.kind === 'literal')
    throw unsupported(
      `Comparing ${unit === DAY ? 'the date of a timestamp' : 'datetime()'} with ${describe(other)}`,
      unit === DAY ? 'Write a date.' : 'Write a whole second.',
    );
  if (!start) return comparison(operandOf(truncated), op, operandOf(other), grammar);
  const end = shift(start, '+', { kind: 'interval', months: 0, milliseconds: unit });
  if (op === '<' || op === '>=') return compare(time, op, start);
  if (op === '<=' || op === '>') return compare(time, op === '>' ? '>=' : '<', end);
  const within = and([compare(time, '>=', start), compare(time, '<', end)]);
  return op === '=' ? within : not(within);
}

function compareTuples(left: Tuple, op: '=' | '!=', right: Tuple, grammar: Grammar): Expr {
  const pairs = left.items.map((item, at) => {
    const other = right.items[at];
    if (!other || left.items.length !== right.items.length) throw mistake('The two rows differ in length');
    return compareTerms(item, op, other, grammar);
  });
  return op === '=' ? and(pairs) : or(pairs);
}

/** Inside CASE or an IN list a column counts as a computed value, for which SQLite converts no literal. */
export function checkAsComputed(column: Term, other: Term, grammar: Grammar): void {
  if (grammar.typesEachValue && column.kind === 'column' && other.kind === 'literal')
    comparison(call('coalesce', [column]), familyOf(column) === 'time' ? '<' : '=', other, grammar);
}

/**
 * MySQL's NULLIF of a time is text, so 12:30:00.000 is not '12:30:00'. That does no harm between two dates, nor where
 * a timestamp is only tested for being before the string.
 */
function checkNullIf({ name, otherwise }: Choice, op: Comparison, other: Term, grammar: Grammar): void {
  if (name !== 'NULLIF' || !grammar.coalescesTimesToText || otherwise.kind !== 'column') return;
  if (other.kind !== 'literal' || other.form !== 'text' || familyOf(otherwise) !== 'time') return;
  if (otherwise.type.kind === 'date' ? WHOLE_DAY.test(other.text) : op === '<' || op === '>=') return;
  throw unsupported(
    `Comparing ${describe(other)} with the NULLIF of a time`,
    'MySQL would compare the two as text. Compare the column itself.',
  );
}

function intervalOf(term: Term): Interval {
  const written = textOf(term);
  if (written !== undefined) return parseInterval(written);
  if (term.kind !== 'interval') throw unsupported('Comparing an interval with anything but an interval');
  return term;
}

export function compareTerms(left: Term, op: Comparison, right: Term, grammar: Grammar): Expr {
  if (left.kind === 'choice') {
    checkNullIf(left, op, right, grammar);
    return spread(left, (branch) => {
      checkAsComputed(branch, right, grammar);
      return compareTerms(branch, op, right, grammar);
    });
  }
  if (right.kind === 'choice') return compareTerms(right, MIRRORED[op], left, grammar);
  if (left.kind === 'truncated') return compareTruncated(left, op, right, grammar);
  if (right.kind === 'truncated') return compareTruncated(right, MIRRORED[op], left, grammar);
  if (left.kind === 'json') {
    const [typed, other] = jsonBeside(left, right);
    return compareTerms(typed, op, other, grammar);
  }
  if (right.kind === 'json') return compareTerms(right, MIRRORED[op], left, grammar);
  if (left.kind === 'interval') return compare(millisecondsOf(left), op, millisecondsOf(intervalOf(right)));
  if (left.kind === 'tuple' && right.kind === 'tuple' && (op === '=' || op === '!='))
    return compareTuples(left, op, right, grammar);
  return comparison(operandOf(left), op, operandOf(right), grammar);
}
