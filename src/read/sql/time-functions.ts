import type { Grammar } from '../../dialects/grammar';
import { DAY, SECOND } from '../../model/domain';
import {
  call,
  children,
  integer,
  isCall,
  text,
  typeOf,
  type Expr,
  type Operator,
} from '../../model/expression';
import { textArgument } from '../../model/functions/definition';
import { clockIn, TIME_CODES, TIME_PARTS, TRUNCATIONS } from '../../model/functions/time';
import { arithmetic, databaseClock, literal, mistake, shift, type Interval } from '../typing';
import { unsupported } from '../typing/errors';
import type { Definition, WrittenCall } from './definitions';
import { dayOf, multiplied, parseInterval, sqliteTime, timeOf } from './intervals';
import { operandOf, textOf, valueOf, type Term } from './term';

/** SQLite has no sessions, and its clock is in UTC. */
export function sessionClock(kind: 'date' | 'timestamp', grammar: Grammar): Expr {
  return grammar.storesTimesAsText ? databaseClock(kind) : databaseClock(kind, 'session');
}

function constantText(term: Term, what: string): string {
  const written = textOf(term);
  if (written === undefined) throw unsupported(`${what} that is not a constant`);
  return written;
}

const apply = (left: Expr, op: Operator, right: Expr): Expr => ({ kind: 'arithmetic', op, left, right });

const epochOf = (time: Term): Expr => call('epoch_ms', [timeOf(time)]);

function between(start: Term, end: Term): Expr {
  return apply(epochOf(end), '-', epochOf(start));
}

function daysBetween(start: Term, end: Term): Expr {
  return apply(between(dayOf(timeOf(start)), dayOf(timeOf(end))), 'div', integer(DAY));
}

/** PostgreSQL's `end - start`: days between dates, and otherwise an interval. */
export function difference(end: Term, start: Term): Term {
  const areDates = [end, start].every((time) => typeOf(timeOf(time)).kind === 'date');
  return areDates
    ? daysBetween(start, end)
    : { kind: 'interval', months: 0, milliseconds: 1n, times: between(start, end) };
}

export function millisecondsOf({ months, milliseconds, times }: Interval): Expr {
  if (months !== 0)
    throw unsupported('Measuring an interval of months or years', 'Use days, which have one length.');
  if (!times) return integer(milliseconds);
  return milliseconds === 1n ? times : apply(times, '*', integer(milliseconds));
}

function partOf(time: Term, part: string): Expr {
  if (!Object.hasOwn(TIME_PARTS, part)) throw unsupported(`The ${part.toUpperCase()} of a time`);
  return call('time_part', [timeOf(time), text(part)]);
}

function readExtract({ term, grammar }: WrittenCall): Term {
  const part = constantText(term(0), 'A part of a time').toLowerCase().replace(/s$/, '');
  const from = term(1);
  const milliseconds = (): Expr => (from.kind === 'interval' ? millisecondsOf(from) : epochOf(from));
  if (part === 'epoch') return apply(milliseconds(), '/', integer(SECOND));
  if (from.kind === 'interval' && (part !== 'day' || from.milliseconds !== 1n))
    throw unsupported(`The ${part.toUpperCase()} of an interval`, 'Take its EPOCH, which is in seconds.');
  if (from.kind === 'interval') return apply(milliseconds(), 'div', integer(DAY));
  if (!grammar.hasUnboundedNumeric) return partOf(from, part);
  // PostgreSQL gives a decimal, and seconds with their fraction.
  if (part === 'second')
    return apply(apply(milliseconds(), '%', integer(60n * SECOND)), '/', integer(SECOND));
  return arithmetic(partOf(from, part), '*', literal('1.0'), grammar);
}

function readTruncation({ term }: WrittenCall): Term {
  const unit = constantText(term(0), 'A unit of DATE_TRUNC').toLowerCase();
  if (unit === 'day') return dayOf(timeOf(term(1)));
  if (!Object.hasOwn(TRUNCATIONS, unit) || unit === 'date') throw unsupported(`DATE_TRUNC to '${unit}'`);
  return call('truncate_time', [timeOf(term(1)), text(unit)]);
}

/** `codes` finds the codes of a format, and `known` spells each as `strftime` does. */
function formatted(
  time: Term,
  format: Term,
  codes: RegExp,
  known: (code: string) => string | undefined,
): Term {
  const spelled = constantText(format, 'A format').replace(codes, (code) => {
    const own = known(code);
    if (own === undefined || !TIME_CODES[own]) throw unsupported(`${code} in the format of a time`);
    return own;
  });
  return call('format_time', [timeOf(time), text(spelled)]);
}

const MYSQL_CODES = new Map(Object.entries({ '%i': '%M', '%s': '%S', '%M': '' }));
const POSTGRES_CODES = new Map(
  Object.entries({ YYYY: '%Y', MM: '%m', DD: '%d', HH24: '%H', MI: '%M', SS: '%S' }),
);

/** A time with modifiers, in all its precision. */
function modified(terms: readonly Term[]): Term {
  const time = sqliteTime('timestamp', terms);
  return time.kind === 'truncated' ? time.time : time;
}

function zoneOf(term: Term): Expr {
  const zone = constantText(term, 'A time zone');
  try {
    if (!/^[+-]\d\d:\d\d$/.test(zone)) clockIn(zone);
  } catch {
    throw unsupported(`The time zone '${zone}'`, "Give its name, as in 'Europe/Paris'.");
  }
  return text(zone);
}

function hasZone(time: Expr): boolean {
  if (time.kind === 'column') return time.type.kind === 'timestamp' && time.type.storedAs === 'timestamptz';
  if (isCall(time, 'convert_zone')) return textArgument(time.args, 2) === '';
  return time.kind === 'now' || children(time).some(hasZone);
}

/** AT TIME ZONE reads an instant on a zone's clock, and takes a time without a zone for what that clock showed. */
function atTimeZone({ term }: WrittenCall): Term {
  const [zone, time] = [zoneOf(term(0)), timeOf(term(1))];
  if (/\d/.test(textOf(zone) ?? ''))
    throw unsupported('AT TIME ZONE with an offset', "Give the zone's name, as in 'Europe/Paris'.");
  return call('convert_zone', hasZone(time) ? [time, text(''), zone] : [time, zone, text('')]);
}

/** MySQL's `INTERVAL amount UNIT`, as `respell` writes it. */
function readInterval({ term, operand, grammar }: WrittenCall): Term {
  return multiplied(parseInterval(`1 ${textOf(term(1))}`), operand(0), grammar);
}

function moveBy(op: '+' | '-'): (call: WrittenCall) => Term {
  return ({ name, term, grammar }) => {
    const by = term(1);
    const takesDays = name === 'ADDDATE' || name === 'SUBDATE';
    if (by.kind !== 'interval' && !takesDays) throw mistake(`${name} takes a time and an INTERVAL`);
    return shift(
      timeOf(term(0)),
      op,
      by.kind === 'interval' ? by : multiplied(parseInterval('1 day'), operandOf(by), grammar),
    );
  };
}

/** The Julian day on which 1970 began. */
const JULIAN_EPOCH = '2440587.5';

export const TIME_DEFINITIONS: readonly Definition[] = [
  ['now transaction_timestamp statement_timestamp', ({ grammar }) => sessionClock('timestamp', grammar)],
  ['curdate', ({ grammar }) => sessionClock('date', grammar), 0],
  ['utc_timestamp', () => databaseClock('timestamp', 'utc')],
  ['utc_date', () => databaseClock('date', 'utc'), 0],
  ['date', ({ terms }) => sqliteTime('date', terms)],
  ['datetime', ({ terms }) => sqliteTime('timestamp', terms)],
  ['date_trunc', readTruncation, 2],
  ['interval', readInterval, 2],
  ['date_add adddate', moveBy('+'), 2],
  ['date_sub subdate', moveBy('-'), 2],
  ['extract date_part', readExtract, 2],
  ['year quarter month day hour minute second', ({ name, term }) => partOf(term(0), name.toLowerCase()), 1],
  ['dayofmonth', ({ term }) => partOf(term(0), 'day'), 1],
  ['dayofyear', ({ term }) => partOf(term(0), 'doy'), 1],
  ['dayofweek', ({ term }) => apply(partOf(term(0), 'dow'), '+', integer(1)), 1],
  ['weekday', ({ term }) => apply(partOf(term(0), 'isodow'), '-', integer(1)), 1],
  ['strftime', ({ term, terms }) => formatted(modified(terms.slice(1)), term(0), /%.?/gs, (code) => code)],
  [
    'date_format',
    ({ term }) => formatted(term(0), term(1), /%.?/gs, (code) => MYSQL_CODES.get(code) ?? code),
    2,
  ],
  [
    'to_char',
    ({ term }) =>
      formatted(term(0), term(1), /YYYY|MM|DD(?!D)|HH24|MI|SS|[a-z%"]+/gi, (code) =>
        POSTGRES_CODES.get(code.toUpperCase()),
      ),
    2,
  ],
  ['unixepoch', ({ terms }) => partOf(modified(terms), 'epoch')],
  [
    'julianday',
    ({ terms }) =>
      apply(
        apply(epochOf(modified(terms)), '/', integer(DAY)),
        '+',
        valueOf({ kind: 'literal', form: 'number', text: JULIAN_EPOCH }),
      ),
  ],
  ['datediff', ({ term }) => daysBetween(term(1), term(0)), 2],
  [
    'timestampdiff',
    ({ term }) =>
      apply(between(term(1), term(2)), 'div', millisecondsOf(parseInterval(`1 ${textOf(term(0))}`))),
    3,
  ],
  ['timezone', atTimeZone, 2],
  ['convert_tz', ({ term }) => call('convert_zone', [timeOf(term(0)), zoneOf(term(1)), zoneOf(term(2))]), 3],
];
