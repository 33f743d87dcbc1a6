import type { FuncCall, SQLValueFunction } from 'libpg-query';
import { not, type Expr } from '../../model/expression';
import type { Grammar } from '../../dialects/grammar';
import { FUNCTIONS, type FunctionName } from '../../model/functions';
import { arithmetic, coalesce, comparison, concat, databaseClock, isMissing, typedCall } from '../typing';
import { literal, mistake, negative, shift, type Operand } from '../typing';
import { unsupported } from '../typing/errors';
import { choice, conditionOf, firstPresent } from './choice';
import { dayOf, multiplied, parseInterval, sqliteTime, timeOf } from './intervals';
import { lastName, operandOf, textOf, type Reader, type Term } from './term';

interface WrittenCall {
  readonly name: string;
  readonly grammar: Grammar;
  readonly terms: readonly Term[];
  /** The argument at this position, which must be there. */
  readonly term: (at: number) => Term;
  readonly operand: (at: number) => Operand;
}

/** `arity` is left out where any number of arguments will do. */
type Definition = readonly [names: string, read: (call: WrittenCall) => Term, arity?: number];

const AGGREGATE = /^(count|sum|avg|min|max|total|group_concat|string_agg|array_agg|bool_and|bool_or)$/;

/** SQLite has no sessions, and its clock is in UTC. */
function sessionClock(kind: 'date' | 'timestamp', grammar: Grammar): Expr {
  return grammar.storesTimesAsText ? databaseClock(kind) : databaseClock(kind, 'session');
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

function countOf(test: (operand: Operand) => Expr): (call: WrittenCall) => Term {
  return ({ terms, grammar }) =>
    terms.reduce<Operand>((sum, term) => arithmetic(sum, '+', test(operandOf(term)), grammar), literal(0));
}

function readTruncation({ term }: WrittenCall): Term {
  if (textOf(term(0))?.toLowerCase() !== 'day') throw unsupported("DATE_TRUNC to anything but 'day'");
  return dayOf(timeOf(term(1)));
}

function readAbs({ operand, grammar }: WrittenCall): Term {
  return choice('ABS', comparison(operand(0), '<', literal(0), grammar), negative(operand(0)), operand(0));
}

/** The registry's functions that need no rule of their own. */
const REGISTERED = Object.entries(FUNCTIONS).flatMap(
  ([name, { sql, synonyms = [], parameters }]): Definition[] => {
    const read = ({ terms }: WrittenCall): Term => typedCall(name as FunctionName, terms.map(operandOf));
    return parameters === 'variadic'
      ? []
      : [[[sql, ...synonyms].join(' ').toLowerCase(), read, parameters.length]];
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
];

const BY_NAME = new Map(DEFINITIONS.flatMap((each) => each[0].split(' ').map((name) => [name, each])));

export function readCall({ funcname, args = [], over }: FuncCall, reader: Reader): Term {
  const key = lastName(funcname);
  const name = key.toUpperCase();
  if (over) throw unsupported(`The window function ${name}`);
  if (AGGREGATE.test(key))
    throw unsupported(
      `The aggregate ${name}`,
      "Select the rows themselves: a search's count says how many there are.",
    );
  const definition = BY_NAME.get(key);
  if (!definition)
    throw unsupported(
      key === 'timezone' ? 'AT TIME ZONE' : `The function ${key === 'btrim' ? 'TRIM' : name}`,
    );

  const [, read, arity = args.length] = definition;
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
