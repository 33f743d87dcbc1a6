import type { FuncCall, SQLValueFunction } from 'libpg-query';
import type { Grammar } from '../../dialects/grammar';
import { call, integer, not, type Expr } from '../../model/expression';
import { FUNCTIONS, type FunctionName } from '../../model/functions';
import { arithmetic, coalesce, comparison, concat, expression, isMissing, typedCall } from '../typing';
import { literal, mistake, negative, type Operand } from '../typing';
import { asNumber } from '../typing/arithmetic';
import { unsupported } from '../typing/errors';
import { alike, asInteger, asText } from '../typing/functions';
import { familyOf } from '../typing/operand';
import { choice, conditionOf, firstPresent, numberOf } from './choice';
import type { Definition, WrittenCall } from './definitions';
import { JSON_DEFINITIONS } from './json';
import { lastName, operandOf, type Reader, type Term } from './term';
import { sessionClock, TIME_DEFINITIONS } from './time-functions';
import { refusal } from './refusals';

const AGGREGATE =
  /^(count|sum|avg|min|max|total|every|group_concat|\w+_agg|bool_(and|or)|bit_(and|x?or)|json_(array|object)agg|json_group_\w+|any_value|std(dev\w*)?|var(iance|_\w+)|percentile_\w+|mode)$/;

/** SQLite's MIN and MAX of several arguments are no aggregates. */
export function isAggregate({ funcname, args = [] }: FuncCall): boolean {
  const name = lastName(funcname);
  return AGGREGATE.test(name) && !(args.length > 1 && (name === 'min' || name === 'max'));
}

/** PostgreSQL and SQLite skip NULLs here. MySQL gives NULL, as `||` does in the other two. */
function readConcat({ terms, grammar }: WrittenCall): Term {
  const operands = terms.map(operandOf);
  if (!grammar.concatSkipsNulls) return concat(operands);
  const skipNull = (operand: Operand): Operand =>
    operand.kind === 'literal' && operand.form !== 'null'
      ? operand
      : coalesce([operand, literal('')], grammar);
  return concat(operands.map(skipNull));
}

function countOf(test: (operand: Operand) => Expr): (call: WrittenCall) => Term {
  return ({ terms, grammar }) =>
    terms.reduce<Operand>((sum, term) => arithmetic(sum, '+', test(operandOf(term)), grammar), literal(0));
}

function readAbs({ operand, grammar }: WrittenCall): Term {
  return choice('ABS', comparison(operand(0), '<', literal(0), grammar), negative(operand(0)), operand(0));
}

export function readExtreme(name: 'greatest' | 'least', terms: readonly Term[], grammar: Grammar): Term {
  const values = alike(terms.map(operandOf), name.toUpperCase());
  if (values.some((value) => familyOf(value) === 'text' || familyOf(value) === 'opaque'))
    throw unsupported(`${name.toUpperCase()} of anything but numbers and times`);
  const orAnother = (value: Expr): Expr =>
    expression(coalesce([value, ...values.filter((each) => each !== value)], grammar));
  return call(name, grammar.extremesSkipNulls ? values.map(orAnother) : values);
}

/** A position, a length or a number of digits, which must be a constant of at least `least`. */
function wholeConstant(operand: Operand, least: bigint, name: string): Expr {
  const number = asInteger(operand, name);
  if (number.kind === 'constant' && typeof number.value === 'bigint' && number.value >= least) return number;
  throw unsupported(`${name} with a position or a size that is not a constant of ${least} or more`);
}

function readSubstring({ name, terms, operand }: WrittenCall): Term {
  const length = terms.length > 2 ? [wholeConstant(operand(2), 0n, name)] : [];
  return call('substr', [asText(operand(0), name), wholeConstant(operand(1), 1n, name), ...length]);
}

function readEnd({ name, operand }: WrittenCall): Term {
  const [whole, length] = [asText(operand(0), name), wholeConstant(operand(1), 0n, name)];
  return name === 'LEFT' ? call('substr', [whole, integer(1), length]) : call('right', [whole, length]);
}

const MOST_DIGITS = 30n;

function readRound({ name, terms, term, operand, grammar }: WrittenCall): Term {
  const digits = terms.length > 1 ? wholeConstant(operand(1), 0n, name) : integer(0);
  if (digits.kind === 'constant' && BigInt(digits.value ?? 0) > MOST_DIGITS)
    throw unsupported(`ROUND to more than ${MOST_DIGITS} digits`);
  return call('round', [asNumber(numberOf(term(0), grammar)), digits]);
}

/** The registry's functions that need no rule of their own. */
const REGISTERED = Object.entries(FUNCTIONS).flatMap(
  ([name, { sql, synonyms = [], parameters }]): Definition[] => {
    const read = ({ terms }: WrittenCall): Term => typedCall(name as FunctionName, terms.map(operandOf));
    const names = [sql, ...synonyms].join(' ').toLowerCase();
    return parameters ? [[names, read, parameters.length]] : [];
  },
);

/** Of two definitions of one name, the later counts. */
const DEFINITIONS: readonly Definition[] = [
  ...REGISTERED,
  [
    'length',
    ({ operand, grammar }) =>
      typedCall(grammar.lengthUnit === 'bytes' ? 'octet_length' : 'length', [operand(0)]),
    1,
  ],
  ['concat', readConcat],
  ['ifnull', ({ terms, grammar }) => firstPresent(terms, grammar), 2],
  ['isnull', ({ operand }) => isMissing(operand(0)), 1],
  ['if iif', ({ name, term }) => choice(name, conditionOf(term(0)), term(1), term(2)), 3],
  ['num_nulls', countOf(isMissing)],
  ['num_nonnulls', countOf((operand) => not(isMissing(operand)))],
  ['abs', readAbs, 1],
  ['mod', ({ operand, grammar }) => arithmetic(operand(0), '%', operand(1), grammar), 2],
  ['substr substring', readSubstring],
  ['left right', readEnd, 2],
  ['round', readRound],
  ['max', ({ terms, grammar }) => readExtreme('greatest', terms, grammar)],
  ['min', ({ terms, grammar }) => readExtreme('least', terms, grammar)],
  ...TIME_DEFINITIONS,
  ...JSON_DEFINITIONS,
];

const BY_NAME = new Map(DEFINITIONS.flatMap((each) => each[0].split(' ').map((name) => [name, each])));

export function readCall(written: FuncCall, reader: Reader): Term {
  const { funcname, args = [], over } = written;
  const key = lastName(funcname);
  const name = key.toUpperCase();
  if (over || isAggregate(written)) {
    if (reader.aggregate) return reader.aggregate(written);
    throw unsupported(
      `The ${over ? 'window function' : 'aggregate'} ${name} in this position`,
      'Select it in a subquery, or test it in HAVING.',
    );
  }
  const definition = BY_NAME.get(key);
  if (!definition) throw refusal(key, `The function ${name}`);

  const [, read, arity = args.length] = definition;
  if (key.endsWith('trim') && args.length > 1) throw unsupported('TRIM of anything but spaces');
  const terms = args.map(reader.term);
  const miscount = (): Error =>
    mistake(`${name} takes ${arity} argument${arity === 1 ? '' : 's'}, not ${args.length}`);
  if (terms.length !== arity) throw miscount();
  const term = (at: number): Term => {
    const found = terms[at];
    if (!found) throw miscount();
    return found;
  };
  return read({ name, grammar: reader.grammar, terms, term, operand: (at) => operandOf(term(at)) });
}

/** The functions that are written with no parentheses. */
export function readKeyword({ op = 'SVFOP_CURRENT_DATE' }: SQLValueFunction, { grammar }: Reader): Term {
  if (op === 'SVFOP_CURRENT_DATE') return sessionClock('date', grammar);
  if (op.includes('TIMESTAMP')) return sessionClock('timestamp', grammar);
  throw unsupported(op.replace(/^SVFOP_|_N$/g, ''));
}
