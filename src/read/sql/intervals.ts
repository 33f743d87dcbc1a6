import { DAY, HOUR, SECOND } from '../../model/domain';
import { call, text as textConstant, typeOf, type Expr } from '../../model/expression';
import { parseDecimal, parseTime } from '../../model/plain';
import type { Grammar } from '../../dialects/grammar';
import { databaseClock, expression, shift, type Interval, type Operand } from '../typing';
import { asNumber, wholeness } from '../typing/arithmetic';
import { unsupported } from '../typing/errors';
import { describe, familyOf } from '../typing/operand';
import { operandOf, textOf, type Term } from './term';

const UNITS: readonly (readonly [name: RegExp, months: number, milliseconds: bigint])[] = [
  [/^(ms|msecs?|milliseconds?)$/, 0, 1n],
  [/^(s|secs?|seconds?)$/, 0, SECOND],
  [/^(m|mins?|minutes?)$/, 0, 60n * SECOND],
  [/^(h|hrs?|hours?)$/, 0, HOUR],
  [/^(d|days?)$/, 0, DAY],
  [/^(w|weeks?)$/, 0, 7n * DAY],
  [/^(mons?|months?)$/, 1, 0n],
  [/^quarter$/, 3, 0n],
  [/^(y|yrs?|years?)$/, 12, 0n],
];
const PART = /\s*([+-]?[\d.]+)\s*([a-z]+)\s*/gy;
const TIME_OF_DAY = /([+-]?)(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*$/;
const SQLITE_MODIFIER = /^[+-]?[\d.]+ +(second|minute|hour|day|month|year)s?$/i;

/** Reads `7 days`, `1 year 2 mons` or `1 day 12:00:00`. */
export function parseInterval(text: string): Interval {
  const refusal = (): Error =>
    unsupported(`The interval '${text}'`, `Write amounts and units, as in '7 days'.`);
  const spelled = text
    .toLowerCase()
    .replace(
      TIME_OF_DAY,
      (_, sign: string, hours: string, minutes: string, seconds: string = '0') =>
        `${sign}${hours} h ${sign}${minutes} m ${sign}${seconds} s`,
    );
  const parts = [...spelled.matchAll(PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join('') !== spelled) throw refusal();
  let [months, milliseconds] = [0, 0n];
  for (const [, written = '', name = ''] of parts) {
    const [amount, unit] = [parseDecimal(written), UNITS.find(([pattern]) => pattern.test(name))];
    if (!amount || !unit) throw refusal();
    const divisor = 10n ** BigInt(amount.scale);
    if ((amount.value * (unit[2] || 1n)) % divisor !== 0n) throw refusal();
    months += Number(amount.value) * unit[1];
    milliseconds += (amount.value * unit[2]) / divisor;
  }
  return { kind: 'interval', months, milliseconds };
}

export function multiplied(interval: Interval, factor: Operand, grammar: Grammar): Interval {
  const times = asNumber(factor);
  if (wholeness(times, grammar) !== 'integer') throw unsupported('Multiplying an interval by a fraction');
  return {
    ...interval,
    times: interval.times ? { kind: 'arithmetic', op: '*', left: interval.times, right: times } : times,
  };
}

/** The term as a time; a string is read as one. */
export function timeOf(term: Term): Expr {
  const operand = operandOf(term);
  const text = textOf(operand);
  const value = text === undefined ? undefined : parseTime(text);
  if (value !== undefined) return { kind: 'constant', value, type: { kind: 'timestamp' } };
  const expr = expression(operand);
  if (familyOf(expr) !== 'time') throw unsupported(`Using ${describe(operand)} as a time`);
  return expr;
}

/** The result of an operator that has an interval on one side, or undefined if it has none. */
export function intervalArithmetic(left: Term, op: string, right: Term, grammar: Grammar): Term | undefined {
  const [interval, other] = right.kind === 'interval' ? [right, left] : [left, right];
  if (interval.kind !== 'interval') return undefined;
  if (op === '*') return multiplied(interval, operandOf(other), grammar);
  if (op === '+' || (op === '-' && interval === right)) return shift(timeOf(other), op, interval);
  throw unsupported(`The operator ${op} on an interval`);
}

/** The day of a date or a timestamp. */
export function dayOf(time: Expr): Term {
  if (typeOf(time).kind === 'date') return time;
  if (time.kind === 'now' && time.offset % DAY === 0n) return { ...time, type: { kind: 'date' } };
  if (time.kind === 'constant' && typeof time.value === 'bigint' && time.value % DAY === 0n)
    return { ...time, type: { kind: 'date' } };
  return { kind: 'truncated', time, unit: DAY };
}

/** SQLite's `date()` and `datetime()`: a time or `'now'`, then modifiers such as `'-7 days'`. */
export function sqliteTime(kind: 'date' | 'timestamp', [start, ...modifiers]: readonly Term[]): Term {
  const time = modifiers.reduce<Expr>(
    (moved, modifier) => {
      const text = textOf(modifier);
      if (text === undefined) throw unsupported('A time modifier that is not a constant');
      const unit = /^start of (day|month|year)$/i.exec(text)?.[1]?.toLowerCase();
      if (unit) return call('truncate_time', [moved, textConstant(unit)]);
      if (!SQLITE_MODIFIER.test(text)) throw unsupported(`The time modifier '${text}'`);
      return shift(moved, '+', parseInterval(text));
    },
    !start || textOf(start)?.toLowerCase() === 'now' ? databaseClock('timestamp') : timeOf(start),
  );
  if (kind === 'date') return dayOf(time);
  return time.kind === 'now' && time.type.kind === 'timestamp'
    ? time
    : { kind: 'truncated', time, unit: SECOND };
}
