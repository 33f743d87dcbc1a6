import type { Node, TypeCast } from 'libpg-query';
import { bytesConstant } from '../../model/bytes';
import { ignoresCase } from '../../model/collation';
import { BOOLEAN, integer, isCall, typeOf, type Expr } from '../../model/expression';
import type { Grammar } from '../../dialects/grammar';
import { arithmetic, literal, type Operand } from '../typing';
import { asNumber, wholeness } from '../typing/arithmetic';
import { convert } from '../typing/convert';
import { unsupported } from '../typing/errors';
import { describe, familyOf, isNullLiteral } from '../typing/operand';
import { dayOf, multiplied, parseInterval, timeOf } from './intervals';
import { jsonAs, lastName, operandOf, textOf, type List, type Reader, type Term } from './term';
import type { JsonType } from '../../model/functions/json';

/** Gives undefined where the cast would change the value. */
type Cast = (operand: Operand, grammar: Grammar) => Term | undefined;

/** An array's text, as PostgreSQL prints it when no element needs quotes. */
const PLAIN_ARRAY = /^\{[^\s"\\{}]+\}$/;

const toText: Cast = (operand, grammar) => {
  if (operand.kind === 'literal') return operand.form === 'text' ? operand : undefined;
  const type = typeOf(operand);
  if (type.kind !== 'string' || ignoresCase(type.collation) || !grammar.castsKeepCollation) return undefined;
  return operand.kind === 'column'
    ? { ...operand, type: { kind: 'string', collation: type.collation } }
    : operand;
};

function numberIn(operand: Operand): Expr | undefined {
  const isNumber =
    operand.kind === 'literal' || familyOf(operand) === 'number' || isCall(operand, 'format_time');
  return isNumber ? asNumber(operand) : undefined;
}

const toInteger: Cast = (operand, grammar) => {
  const number = numberIn(operand);
  if (!number || wholeness(number, grammar) !== 'integer') return undefined;
  return typeOf(number).kind === 'boolean' ? arithmetic(number, '+', integer(0), grammar) : number;
};

const toFraction: Cast = (operand, grammar) => {
  const number = numberIn(operand);
  if (!number || wholeness(number, grammar) === 'fraction') return number;
  const isLeaf = number.kind === 'column' || number.kind === 'constant';
  if (grammar.hasUnboundedNumeric && isLeaf && number.type.kind === 'number')
    return { ...number, type: { ...number.type, decimal: true } };
  return arithmetic(number, '*', literal('1.0'), grammar);
};

const toBoolean: Cast = (operand, grammar) => {
  const some: Expr = { kind: 'constant', value: null, type: BOOLEAN };
  const expr = operand.kind === 'literal' ? convert(operand, some, grammar).expr : operand;
  return typeOf(expr).kind === 'boolean' ? expr : undefined;
};

/** For text that is hex digits after a prefix. */
function toBytes(prefix: string): Cast {
  return (operand) => {
    const text = textOf(operand);
    const digits = text?.startsWith(prefix) ? text.slice(prefix.length).toLowerCase() : undefined;
    return digits !== undefined && /^([\da-f]{2})*$/.test(digits) ? bytesConstant(digits) : undefined;
  };
}

const toInterval: Cast = (operand) => {
  const text = textOf(operand);
  return text === undefined ? undefined : parseInterval(text);
};

/** A date that became a timestamp no longer makes a date of the literal beside it. */
function computed(time: Expr): Expr {
  const isDateColumn = time.kind === 'column' && time.type.kind === 'date';
  return isDateColumn ? { kind: 'arithmetic', op: '+', left: time, right: integer(0) } : time;
}

/** SQLite knows no date types, and reads a cast to one as "whatever number this starts with". */
function withTimeTypes(cast: Cast): Cast {
  return (operand, grammar) => (grammar.storesTimesAsText ? undefined : cast(operand, grammar));
}

const CASTS: readonly (readonly [RegExp, Cast])[] = [
  [/^(text|varchar|bpchar)$/, toText],
  [/^int[248]$/, toInteger],
  [/^(float[48]|double)$/, toFraction],
  [
    /^numeric$/,
    (operand, grammar) => (grammar.hasUnboundedNumeric ? toFraction(operand, grammar) : undefined),
  ],
  [/^bool$/, toBoolean],
  [/^date$/, withTimeTypes((operand) => dayOf(timeOf(operand)))],
  [/^(timestamp|timestamptz|datetime)$/, withTimeTypes((operand) => computed(timeOf(operand)))],
  [/^interval$/, toInterval],
  // The parser takes the hex literal X'0aff' for text with a type in front of it.
  [/^x$/, toBytes('')],
  [/^bytea$/, toBytes('\\x')],
];

const JSON_CASTS: readonly (readonly [RegExp, JsonType])[] = [
  [/^(int[248]|signed|unsigned)$/, 'integer'],
  [/^(float[48]|double|numeric)$/, 'number'],
  [/^bool$/, 'boolean'],
];

function cast(term: Term, type: string, grammar: Grammar): Term {
  if (term.kind === 'list') return { ...term, items: term.items.map((item) => cast(item, type, grammar)) };
  if (term.kind === 'interval' && type === 'interval') return term;
  const [, asJson] = JSON_CASTS.find(([name]) => name.test(type)) ?? [];
  if (term.kind === 'json' && asJson) return jsonAs(term, asJson);
  if (/^jsonb?$/.test(type)) return term.kind === 'json' ? { ...term, form: 'document' } : term;
  const operand = operandOf(term);
  if (isNullLiteral(operand)) return operand;
  const known = CASTS.find(([name]) => name.test(type));
  // A string that is cast to an enum or a uuid still takes the type of the column that it meets.
  if (!known && type !== 'citext' && grammar.hasUntypedLiterals && textOf(operand) !== undefined)
    return operand;
  const result = known?.[1](operand, grammar);
  if (!result) throw unsupported(`Casting ${describe(operand)} to ${type}`);
  return result;
}

/** An array that is written as a string. */
export function parseArray(text: string): List {
  if (!PLAIN_ARRAY.test(text)) throw unsupported(`The array '${text}'`, 'Write ARRAY[...].');
  return {
    kind: 'list',
    items: text
      .slice(1, -1)
      .split(',')
      .map((item) => literal(/^null$/i.test(item) ? null : item)),
  };
}

/** `(amount || ' days')::interval`, which is how a parameter gets into an interval. */
function spelledInterval(node: Node | undefined, reader: Reader): Term | undefined {
  if (!node || !('A_Expr' in node) || lastName(node.A_Expr.name) !== '||') return undefined;
  const unit = textOf(reader.term(node.A_Expr.rexpr));
  if (unit === undefined || !/^ *[a-z]+$/i.test(unit)) return undefined;
  return multiplied(parseInterval(`1 ${unit}`), operandOf(reader.term(node.A_Expr.lexpr)), reader.grammar);
}

export function readCast({ arg, typeName = {} }: TypeCast, reader: Reader): Term {
  const type = lastName(typeName.names);
  if (typeName.typmods) throw unsupported(`A cast to ${type} with a length or a precision`);
  const term = (type === 'interval' && spelledInterval(arg, reader)) || reader.term(arg);
  const array = typeName.arrayBounds && textOf(term);
  return cast(array === undefined ? term : parseArray(array), type, reader.grammar);
}
