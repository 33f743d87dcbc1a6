import { isBytes } from '../../model/bytes';
import { DAY, type Value, type ValueType } from '../../model/domain';
import {
  BOOLEAN,
  commonType,
  isCall,
  scaleOf,
  typeOf,
  type Constant,
  type Expr,
} from '../../model/expression';
import { floorTo, parseDecimal, parseTime, toPlain } from '../../model/plain';
import type { Grammar } from '../../dialects/grammar';
import { mismatch, unsupported } from './errors';
import { describe, familyOf, type Literal } from './operand';

/** A time may stand just before (-1) or just after (1) the millisecond that it names. */
export interface Converted {
  readonly expr: Expr;
  readonly nudge: number;
  /** How to write it with no nudge. */
  readonly fix?: string;
}

const POSTGRES_TRUE = /^\s*(t|true|y|yes|on|1)\s*$/i;
const POSTGRES_FALSE = /^\s*(f|false|n|no|off|0)\s*$/i;
const SORTABLE_TIME = /^\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d(\.\d+)?)?)?$/;
const BELOW_MILLISECOND = /\.\d{3}0*[1-9]/;

function constant(value: Value, type: ValueType): Constant {
  return { kind: 'constant', value, type };
}

function refuse(given: Literal, other: Expr, grammar: Grammar, fix?: string): Error {
  return mismatch(grammar, `using ${describe(given)} with ${describe(other)}`, fix);
}

/** SQLite converts between text and numbers only for the sake of a column. */
function converts(given: Literal, other: Expr, grammar: Grammar): boolean {
  return !grammar.typesEachValue || other.kind === 'column' || (other.kind === 'input' && !given.written);
}

function asNumber(given: Literal, other: Expr, grammar: Grammar): Constant {
  const type = typeOf(other);
  if (given.form === 'text' && type.kind === 'boolean' && grammar.hasUntypedLiterals) {
    if (POSTGRES_TRUE.test(given.text)) return constant(1n, BOOLEAN);
    if (POSTGRES_FALSE.test(given.text)) return constant(0n, BOOLEAN);
  }
  const read = parseDecimal(given.text);
  if (!read) throw refuse(given, other, grammar);
  if (given.form === 'text' && !converts(given, other, grammar))
    throw refuse(given, other, grammar, `Write ${given.text} without quotes.`);
  if (type.kind === 'boolean' && read.scale === 0 && (read.value === 0n || read.value === 1n))
    return constant(read.value, BOOLEAN);
  const scale = Math.max(read.scale, scaleOf(type));
  return constant(read.value * 10n ** BigInt(scale - read.scale), { kind: 'number', scale });
}

function asText(given: Literal, other: Expr, grammar: Grammar): Constant {
  const type = commonType([typeOf(other)]);
  if (given.form === 'text') return constant(given.text, type);
  // MySQL would turn the text into a number instead, so that '1st' = 1.
  const allowed = grammar.typesEachValue
    ? converts(given, other, grammar)
    : grammar.hasUntypedLiterals && !given.written;
  if (given.form === 'number' && allowed && /^-?\d{1,18}$/.test(given.text))
    return constant(BigInt(given.text).toString(), type);
  throw refuse(given, other, grammar, 'Write the value as a string.');
}

/** TypeORM always stores milliseconds in SQLite. A model file's times have a fraction only if it is not zero. */
function storedText(time: bigint, type: ValueType, grammar: Grammar): string {
  const text = new Date(Number(time)).toISOString().replace('T', ' ').slice(0, -1);
  if (type.kind === 'date') return text.slice(0, 10);
  return grammar.storesMilliseconds ? text : `${text}000`.replace('.000000', '');
}

/** SQLite compares times as text, in which `2024-05-01` comes just before `2024-05-01 00:00:00`. */
function asTextTime(given: Literal, time: bigint, type: ValueType, grammar: Grammar): Converted {
  const value = type.kind === 'date' ? floorTo(time, DAY) : time;
  const stored = storedText(value, type, grammar);
  const fix = `Times are compared as text here. Write '${stored}'.`;
  if (!SORTABLE_TIME.test(given.text)) throw unsupported(`The spelling of the time ${describe(given)}`, fix);
  return { expr: constant(value, type), nudge: given.text < stored ? -1 : Number(given.text > stored), fix };
}

/** Whether it is a COALESCE with a time that was written as a string. */
function holdsString(expr: Expr): boolean {
  return isCall(expr, 'coalesce') && expr.args.some((each) => each.kind === 'constant' || holdsString(each));
}

function asTime(given: Literal, other: Expr, grammar: Grammar): Converted {
  const type = commonType([typeOf(other)]);
  const time = given.form === 'text' || given.form === 'time' ? parseTime(given.text) : undefined;
  if (time === undefined) {
    const example = type.kind === 'date' ? '2024-02-29' : '2024-02-29 13:45:00';
    throw unsupported(
      `Using ${describe(given)} with ${describe(other)}`,
      `Write a real date, as in '${example}'.`,
    );
  }
  if (given.written && grammar.storesTimesAsText) return asTextTime(given, time, type, grammar);
  const isPlainDate = type.kind === 'date' && toPlain(time, type) === given.text;
  if (grammar.coalescesTimesToText && given.form === 'text' && holdsString(other) && !isPlainDate) {
    const fix = `MySQL would compare the two as text. Write TIMESTAMP ${describe(given)}.`;
    throw unsupported(`Comparing ${describe(given)} with a COALESCE that holds a string`, fix);
  }
  // A date plus days is a date there, which drops the literal's time of day. A date plus an interval is not.
  if (
    type.kind === 'date' &&
    grammar.hasUntypedLiterals &&
    other.kind !== 'column' &&
    given.written &&
    time % DAY !== 0n
  )
    throw unsupported(
      `Using ${describe(given)} with a computed date`,
      `Write TIMESTAMP ${describe(given)}, or a date.`,
    );
  if (type.kind === 'date' && grammar.hasUntypedLiterals)
    return { expr: constant(parseTime(given.text.trim().slice(0, 10)) ?? time, type), nudge: 0 };
  const expr = constant(time, time % DAY === 0n ? type : { kind: 'timestamp' });
  return { expr, nudge: Number(BELOW_MILLISECOND.test(given.text)), fix: 'Write whole milliseconds.' };
}

/** The literal as the database reads it beside `other`. */
export function convert(given: Literal, other: Expr, grammar: Grammar): Converted {
  if (given.form === 'null') return { expr: constant(null, commonType([typeOf(other)])), nudge: 0 };
  switch (familyOf(other)) {
    case 'number':
      return { expr: asNumber(given, other, grammar), nudge: 0 };
    case 'text':
      return { expr: asText(given, other, grammar), nudge: 0 };
    case 'time':
      return asTime(given, other, grammar);
    case 'opaque':
      throw opaque(other);
  }
}

export function opaque(expr: Expr): Error {
  return unsupported(
    `A condition on ${describe(expr)}`,
    isBytes(typeOf(expr))
      ? 'Bytes can only be tested for NULL, or for equality with a Buffer, an input or other bytes.'
      : 'Test it with IS NULL or, if it is JSON or an array, by its paths or by what it contains.',
  );
}
