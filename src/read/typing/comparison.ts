import { isBytes } from '../../model/bytes';
import { SIGN_TESTS } from '../../model/evaluate/expression';
import {
  and,
  BOOLEAN,
  collated,
  columnCollations,
  compare,
  FALSE,
  isCall,
  integer,
  isNull,
  not,
  or,
  TRUE,
  typeOf,
} from '../../model/expression';
import type { Compare, Comparison, Expr, Like } from '../../model/expression';
import type { Grammar } from '../../dialects/grammar';
import { convert, opaque, type Converted } from './convert';
import { unsupported } from './errors';
import { describe, expression, familyOf, isNullLiteral, type Operand } from './operand';

const BLANK = /^(0000-00-00( 00:00:00)?)?$/;

/** Whether SQLite's text for this time stops short of a stored timestamp's. */
function brevity(expr: Expr, grammar: Grammar): number {
  if (!grammar.storesTimesAsText || familyOf(expr) !== 'time') return 0;
  if (typeOf(expr).kind === 'date') return 2;
  return Number(grammar.storesMilliseconds && (expr.kind === 'now' || isCall(expr, 'truncate_time')));
}

/** Both operands with their types settled. The nudge is the right one's, against the left. */
function meet(left: Operand, right: Operand, grammar: Grammar): [Expr, Converted] {
  if (right.kind === 'literal' && !isNullLiteral(left)) {
    const typed = expression(left);
    return [typed, convert(right, typed, grammar)];
  }
  const typed = expression(right);
  if (left.kind === 'literal') {
    const { expr, nudge, fix } = convert(left, typed, grammar);
    return [expr, { expr: typed, nudge: -nudge, fix }];
  }
  const nudge = brevity(left, grammar) - brevity(typed, grammar);
  return [
    left,
    { expr: typed, nudge, fix: 'SQLite compares times as text, and these two are spelled differently.' },
  ];
}

function checkComparable(left: Expr, op: Comparison, right: Expr): void {
  if ((op === '=' || op === '!=') && isBytes(typeOf(left)) && isBytes(typeOf(right))) return;
  for (const side of [left, right]) {
    const type = typeOf(side);
    if (type.kind === 'opaque') throw opaque(side);
    if (type.kind === 'string' && type.enumerated && op !== '=' && op !== '!=')
      throw unsupported(`Comparing an enum with ${op}`, `List the values of ${describe(side)} with IN.`);
  }
  if (familyOf(left) !== familyOf(right))
    throw unsupported(`Comparing ${describe(left)} with ${describe(right)}`);
}

/**
 * Applications that grew up on MySQL test numbers and times against '' and '0000-00-00'. To SQLite these are
 * above every number and below every time. Gives the sign of `operand` minus the blank.
 */
function signAgainstBlank(operand: Operand, blank: Operand, grammar: Grammar): number | undefined {
  if (
    !grammar.typesEachValue ||
    operand.kind === 'literal' ||
    blank.kind !== 'literal' ||
    !BLANK.test(blank.text)
  )
    return undefined;
  return familyOf(operand) === 'time' ? 1 : familyOf(operand) === 'number' ? -1 : undefined;
}

/** The atom under the collation that the database picks, if either of its strings comes from a column. */
export function withCollation<Atom extends Compare | Like>(atom: Atom, grammar: Grammar): Atom {
  const [left, right] = atom.kind === 'like' ? [atom.operand, atom.pattern] : [atom.left, atom.right];
  if (columnCollations([left, right]).length === 0) return atom;
  return collated(atom, grammar.collationBetween(left, right, atom.kind));
}

export function comparison(left: Operand, op: Comparison, right: Operand, grammar: Grammar): Expr {
  const sign = signAgainstBlank(left, right, grammar);
  if (sign !== undefined)
    return compare(expression(left), SIGN_TESTS[op](sign) ? '=' : '!=', expression(left));
  const [first, { expr: second, nudge, fix }] = meet(left, right, grammar);
  checkComparable(first, op, second);
  if (familyOf(first) === 'text')
    return withCollation({ kind: 'compare', op, left: first, right: second }, grammar);
  if (nudge === 0) return compare(first, op, second);
  if (op === '<' || op === '<=') return compare(first, nudge < 0 ? '<' : '<=', second);
  if (op === '>' || op === '>=') return compare(first, nudge < 0 ? '>=' : '>', second);
  throw unsupported(`Testing ${describe(left)} and ${describe(right)} for equality`, fix);
}

export function isIn(operand: Operand, list: readonly Operand[], grammar: Grammar): Expr {
  return or(list.map((item) => comparison(operand, '=', item, grammar)));
}

export function between(operand: Operand, low: Operand, high: Operand, grammar: Grammar): Expr {
  return and([comparison(operand, '>=', low, grammar), comparison(operand, '<=', high, grammar)]);
}

/** IS NULL. */
export function isMissing(operand: Operand): Expr {
  if (operand.kind !== 'literal') return isNull(operand);
  return operand.form === 'null' ? TRUE : FALSE;
}

/** IS NOT DISTINCT FROM, which is never NULL. */
export function isSame(left: Operand, right: Operand, grammar: Grammar): Expr {
  if (isNullLiteral(left)) return isMissing(right);
  if (isNullLiteral(right)) return isMissing(left);
  const present = [left, right].flatMap((side) => (side.kind === 'literal' ? [] : [not(isNull(side))]));
  const equal = and([comparison(left, '=', right, grammar), ...present]);
  return present.length < 2 ? equal : or([equal, and([isMissing(left), isMissing(right)])]);
}

/** The operand where a condition is expected. A number is true unless it is zero. */
export function condition(operand: Operand): Expr {
  const expr = expression(operand);
  if (familyOf(expr) !== 'number')
    throw unsupported(`Using ${describe(operand)} as a condition`, 'Compare it with something.');
  if (expr.kind === 'constant' && expr.value !== null) return expr.value === 0n ? FALSE : TRUE;
  if (typeOf(expr).kind === 'number') return compare(expr, '!=', integer(0));
  const isValue = ['constant', 'column', 'input', 'call', 'case', 'aggregate'].includes(expr.kind);
  return isValue ? compare(expr, '=', { kind: 'constant', value: 1n, type: BOOLEAN }) : expr;
}

/** IS TRUE, which is never NULL. */
export function isTrue(operand: Operand): Expr {
  const test = condition(operand);
  const certain = ['isNull', 'exists'].includes((test.kind === 'not' ? test.operand : test).kind);
  return certain ? test : and([test, not(isMissing(operand))]);
}
